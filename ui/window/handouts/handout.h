#pragma once

#include "core/lesson/lesson.h"
#include "core/lesson/page_progress.h"

#include <QByteArray>
#include <QString>

namespace stallscope::ui {

enum class Handout { Worksheet, AnswerKey, Slides };

/// A page as a learner meets it, worked through.
struct PrintedPage {
    PageTexts opening;
    PageProgress outcome;
    /// PNG files of its picture, at the start and with the solution.
    QByteArray before;
    QByteArray after;
};

struct PrintedLesson {
    std::shared_ptr<const Lesson> lesson;
    /// "3. Training and inference"
    QString title;
    std::vector<PrintedPage> pages;
};

/// A PDF. The worksheet has the questions and room to answer. The answer key adds the answers and the
/// speaker's notes. The slides have each page twice, as a question and with its answer.
QByteArray typesetHandout(Handout kind, std::span<const PrintedLesson> lessons);

QByteArray typesetSlides(std::span<const PrintedLesson> lessons, const QString& title);

} // namespace stallscope::ui
