#pragma once

#include "core/lesson/glossary.h"
#include "core/lesson/lesson.h"

#include <memory>

namespace stallscope::ui {

/// The files of lessons/, in the order of their names. They are read at the first call.
std::span<const std::shared_ptr<const Lesson>> builtInLessons();
const Glossary& builtInGlossary();

} // namespace stallscope::ui
