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
    Goodput,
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
    Parallelism,
    // Those of Goodput.
    WholeRun,
    LossTradeOff,
    Tuning,
    Stack,
    // Those of Compare, after its first.
    Shortlist,
    Search,
    Bill,
    // Only lessons point at these.
    Headline,
    Fabric,
    StallProbability,
    StallsPerStep,
    StepTime,
    Jct,
    Barrier,
    Ranks,
    StepBar,
    QueueDepth,
    SendingRate,
};

/// As in lesson files, in the order of `View`.
inline constexpr auto viewNames = std::to_array<std::string_view>({"overview",
                                                                   "timeline",
                                                                   "diagnose",
                                                                   "compare",
                                                                   "sweep",
                                                                   "packets",
                                                                   "goodput",
                                                                   "details",
                                                                   "jobs",
                                                                   "calculator",
                                                                   "training-vs-inference",
                                                                   "measured",
                                                                   "suspects",
                                                                   "steps",
                                                                   "time-lost",
                                                                   "remedies",
                                                                   "parallelism",
                                                                   "whole-run",
                                                                   "loss-trade-off",
                                                                   "tuning",
                                                                   "stack",
                                                                   "shortlist",
                                                                   "search",
                                                                   "bill",
                                                                   "headline",
                                                                   "fabric",
                                                                   "stall-probability",
                                                                   "stalls-per-step",
                                                                   "step-time",
                                                                   "jct",
                                                                   "barrier",
                                                                   "ranks",
                                                                   "step-bar",
                                                                   "queue-depth",
                                                                   "sending-rate"});
static_assert(viewNames.size() == static_cast<std::size_t>(View::SendingRate) + 1);

/// Those that `--tab` takes.
inline constexpr auto tabNames = std::span(viewNames).first<static_cast<std::size_t>(View::Headline)>();

constexpr std::string_view nameOf(View view) {
    return viewNames.at(static_cast<std::size_t>(view));
}

/// True for the pages of Diagnose, Goodput and Compare.
constexpr bool isPageOfTab(View view) {
    return view >= View::Suspects && view <= View::Bill;
}

/// The tab that is in front while a view is on show.
constexpr View tabOf(View view) {
    if (view <= View::Measured) {
        return view;
    }
    if (view == View::Barrier) {
        return View::Timeline;
    }
    if (view == View::QueueDepth || view == View::SendingRate) {
        return View::Packets;
    }
    if (view >= View::Shortlist && view <= View::Bill) {
        return View::Compare;
    }
    if (isPageOfTab(view)) {
        return view < View::WholeRun ? View::Diagnose : View::Goodput;
    }
    return View::Overview;
}

/// True for those that the fabric's panel shows, without a tab.
constexpr bool isOnFabric(View view) {
    return view == View::Fabric || view == View::Ranks || view == View::Packets;
}

/// Steps that any scenario has.
enum class StepPick { Typical, Median, Tail, Slowest, WithLoss };

/// As in lesson files, in the order of `StepPick`.
inline constexpr auto stepPickNames =
    std::to_array<std::string_view>({"typical", "p50", "p99", "slowest", "with-loss"});

} // namespace stallscope
