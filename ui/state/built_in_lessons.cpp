#include "ui/state/built_in_lessons.h"

#include "core/lesson/lesson_json.h"

#include <QDir>
#include <QFile>

namespace stallscope::ui {
namespace {

std::string embeddedText(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : std::string();
}

} // namespace

std::span<const std::shared_ptr<const Lesson>> builtInLessons() {
    static const auto lessons = [] {
        std::vector<std::shared_ptr<const Lesson>> all;
        for (const QFileInfo& entry : QDir(":/lessons").entryInfoList(QDir::Files, QDir::Name)) {
            all.push_back(std::make_shared<Lesson>(parseLesson(embeddedText(entry.filePath()))));
        }
        return all;
    }();
    return lessons;
}

const Glossary& builtInGlossary() {
    static const Glossary glossary(embeddedText(":/resources/glossary.json"));
    return glossary;
}

} // namespace stallscope::ui
