#pragma once

#include <array>
#include <string_view>

namespace stallscope::ui {

/// As `--tab` takes them: the tabs in the order of `Tab`, and then the views in that of `DiagnoseView`.
inline constexpr std::array<std::string_view, 15> tabNames{
    "overview", "timeline", "diagnose", "compare",    "sweep",
    "packets",  "details",  "jobs",     "calculator", "training-vs-inference",
    "measured", "suspects", "steps",    "time-lost",  "remedies"};

} // namespace stallscope::ui
