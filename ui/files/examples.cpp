#include "ui/files/examples.h"

#include "core/scenario/json/scenario_json.h"

#include <QDir>
#include <QFile>

namespace stallscope::ui {

std::vector<Example> exampleScenarios() {
    std::vector<Example> examples;
    for (const QFileInfo& entry : QDir(":/scenarios").entryInfoList(QDir::Files, QDir::Name)) {
        QFile file(entry.filePath());
        if (file.open(QIODevice::ReadOnly)) {
            const QString topic =
                entry.fileName().left(std::max<qsizetype>(0, entry.fileName().indexOf('-')));
            examples.push_back(
                {topic.left(1).toUpper() + topic.mid(1), parseScenario(file.readAll().toStdString())});
        }
    }
    return examples;
}

} // namespace stallscope::ui
