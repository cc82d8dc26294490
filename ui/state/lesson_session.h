#pragma once

namespace stallscope::ui {

class LessonSession {};

} // namespace stallscope::ui
