#pragma once

#include <array>
#include <span>
#include <string_view>

namespace stallscope {

/// A part of the window that a lesson, `--tab` or another view can bring forward.
enum class View {
    // The tabs under the fabric, in order.
    Overview,
    Timeline,
    Diagnose,
    Compare,
    Sweep,
    Packets,
    Details,
    Jobs,
    Calculator,
    SlowEvent,
    Measured,
    // The pages of Diagnose, in order.
    Suspects,
    Steps,
    TimeLost,
    Remedies,
    // Only lessons point at these.
    Headline,
    Fabric,
    StallProbability,
    StallsPerStep,
    StepTime,
    Jct,
    Barrier,
};

/// As in lesson files, in the order of `View`.
inline constexpr auto viewNames = std::to_array<std::string_view>({"overview",
                                                                   "timeline",
                                                                   "diagnose",
                                                                   "compare",
                                                                   "sweep",
                                                                   "packets",
                                                                   "details",
                                                                   "jobs",
                                                                   "calculator",
                                                                   "training-vs-inference",
                                                                   "measured",
                                                                   "suspects",
                                                                   "steps",
                                                                   "time-lost",
                                                                   "remedies",
                                                                   "headline",
                                                                   "fabric",
                                                                   "stall-probability",
                                                                   "stalls-per-step",
                                                                   "step-time",
                                                                   "jct",
                                                                   "barrier"});
static_assert(viewNames.size() == static_cast<std::size_t>(View::Barrier) + 1);

/// Those that `--tab` takes.
inline constexpr auto tabNames = std::span(viewNames).first<static_cast<std::size_t>(View::Headline)>();

constexpr std::string_view nameOf(View view) {
    return viewNames.at(static_cast<std::size_t>(view));
}

constexpr bool isDiagnosePage(View view) {
    return view >= View::Suspects && view <= View::Remedies;
}

/// The tab that is in front while a view is on show.
constexpr View tabOf(View view) {
    if (view <= View::Measured) {
        return view;
    }
    if (view == View::Barrier) {
        return View::Timeline;
    }
    return isDiagnosePage(view) ? View::Diagnose : View::Overview;
}

} // namespace stallscope
