#pragma once

#include "core/scenario/scenario.h"

#include <QString>

namespace stallscope::ui {

struct Example {
    /// The part of its file name before the first hyphen, with a capital. Empty where there is no hyphen.
    QString topic;
    Scenario scenario;
};

/// The files of scenarios/, which are built into the program, in the order of their file names.
std::vector<Example> exampleScenarios();

} // namespace stallscope::ui
