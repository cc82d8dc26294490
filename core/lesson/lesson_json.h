#pragma once

#include "core/lesson/lesson.h"

#include <filesystem>

namespace stallscope {

constexpr int lessonVersion = 2;

/// Throws InputError naming the page and key. Simulates nothing.
Lesson parseLesson(std::string_view text);
Lesson loadLesson(const std::filesystem::path& file);

} // namespace stallscope
