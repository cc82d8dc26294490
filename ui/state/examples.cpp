#include "ui/state/examples.h"

#include "core/scenario/scenario_json.h"

#include <QDir>
#include <QFile>

namespace stallscope::ui {

std::vector<Scenario> exampleScenarios() {
    std::vector<Scenario> examples;
    for (const QFileInfo& entry : QDir(":/scenarios").entryInfoList(QDir::Files, QDir::Name)) {
        QFile file(entry.filePath());
        if (file.open(QIODevice::ReadOnly)) {
            examples.push_back(parseScenario(file.readAll().toStdString()));
        }
    }
    return examples;
}

} // namespace stallscope::ui
