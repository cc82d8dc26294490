#pragma once

#include "ui/state/lesson_session.h"

#include <QWidget>

namespace stallscope::ui {

/// The end of a lesson: the score, page by page, and what to remember.
QWidget* makeRecapView(const LessonSession& session);

} // namespace stallscope::ui
