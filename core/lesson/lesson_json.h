#pragma once

#include "core/lesson/lesson.h"

#include <filesystem>

namespace stallscope {

constexpr int lessonVersion = 1;

/// Throws InputError naming the step and key. Simulates nothing.
Lesson parseLesson(std::string_view text);
Lesson loadLesson(const std::filesystem::path& file);

} // namespace stallscope
