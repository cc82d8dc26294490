#pragma once

#include "app/window/options.h"

namespace stallscope::window {

/// Writes the worksheet, answer key and slides that the options ask for. Throws InputError, or
/// std::runtime_error where a file cannot be written.
void writeHandouts(const Options& options);

} // namespace stallscope::window
