#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/imports/timing_readers.h"
#include "core/imports/trace_events.h"

#include <algorithm>
#include <set>

namespace stallscope {
namespace {

using Slice = TraceEvents::Slice;

/// The process, and the parts of the thread's name that say "rank", as in "PP rank 0, TP rank 1, compute".
std::string rankOf(const TraceEvents& events, const TraceEvents::Thread& thread) {
    std::vector<std::string> parts;
    for (const std::string_view part : split(thread.name, ',')) {
        if (lowerCase(part).find("rank") != std::string::npos) {
            parts.emplace_back(trimmed(part));
        }
    }
    const auto named = events.processNames.find(thread.process);
    const std::string process =
        named == events.processNames.end() ? "process " + thread.process : named->second;
    if (!parts.empty()) {
        return (events.processNames.empty() || containsAny(lowerCase(process), {"rank"})
                    ? process
                    : "process " + thread.process) +
               ", " + join(parts, ", ");
    }
    const std::string lower = lowerCase(process);
    const std::vector<std::string_view> words = splitWords(lower);
    return words.size() > 1 && words[0] == "rank" && readIndex(words[1]) ? std::string(words[1])
                                                                         : thread.process;
}

/// By thread. Empty for one that is no rank's: the critical path of our own export, and any without a rank
/// in a process whose other threads have theirs.
std::vector<std::string> ranksOfThreads(const TraceEvents& events, std::vector<std::string>& assumptions) {
    const auto namesRank = [](const TraceEvents::Thread& thread) {
        return containsAny(lowerCase(thread.name), {"rank"});
    };
    std::set<std::string> subdivided;
    for (const TraceEvents::Thread& thread : events.threads) {
        if (namesRank(thread)) {
            subdivided.insert(thread.process);
        }
    }
    std::vector<std::string> ranks;
    for (const TraceEvents::Thread& thread : events.threads) {
        const auto named = events.processNames.find(thread.process);
        const bool isPath = named != events.processNames.end() && named->second == "critical path";
        ranks.push_back(isPath || (subdivided.contains(thread.process) && !namesRank(thread))
                            ? ""
                            : rankOf(events, thread));
    }
    if (std::ranges::any_of(events.slices, [&](const Slice& slice) {
            return ranks[slice.thread].empty() && subdivided.contains(events.threads[slice.thread].process);
        })) {
        assumptions.emplace_back("Threads that name no rank, beside others that do, are left out.");
    }
    return ranks;
}

/// PyTorch's profiler marks each step as "ProfilerStep#7".
std::optional<std::uint32_t> stepMarkedBy(const TraceEvents::Kind& kind) {
    constexpr std::string_view mark = "ProfilerStep#";
    return kind.name.starts_with(mark) ? readIndex(std::string_view(kind.name).substr(mark.size()))
                                       : std::nullopt;
}

/// Gives a slice without a step that of the last mark before it. False where no slice has one.
bool assignSteps(TraceEvents& events) {
    std::map<std::int64_t, double> firstBegins;
    for (const Slice& slice : events.slices) {
        if (const std::optional<std::uint32_t> step = stepMarkedBy(events.kinds[slice.kind])) {
            double& begin = firstBegins.try_emplace(*step, slice.begin).first->second;
            begin = std::min(begin, slice.begin);
        }
    }
    std::map<double, std::int64_t> marks;
    for (const auto& [step, begin] : firstBegins) {
        marks[begin] = step;
    }
    for (Slice& slice : events.slices) {
        if (const auto next = marks.upper_bound(slice.begin); !slice.step && next != marks.begin()) {
            slice.step = std::prev(next)->second;
        }
    }
    return std::ranges::any_of(events.slices, [](const Slice& slice) { return slice.step.has_value(); });
}

/// By kind. Where a trace has the GPUs' own kernels, the host's calls do not count.
std::vector<TimedWork> workOfKinds(const TraceEvents& events) {
    const auto isKernel = [](const TraceEvents::Kind& kind) { return lowerCase(kind.category) == "kernel"; };
    const bool hasKernels = std::ranges::any_of(events.kinds, isKernel);
    std::vector<TimedWork> works;
    for (const TraceEvents::Kind& kind : events.kinds) {
        const bool counts = !stepMarkedBy(kind) && (!hasKernels || isKernel(kind));
        const TimedWork work = workNamed(kind.category + " " + kind.name.substr(0, 60));
        // A kernel that is no collective computes, whatever its long name holds.
        const TimedWork ofKernel = containsAny(lowerCase(kind.name), {"nccl", "rccl"})
                                       ? TimedWork::Communication
                                       : TimedWork::Compute;
        const TimedWork own = isKernel(kind) ? ofKernel : work;
        works.push_back(counts ? own : TimedWork::Waiting);
    }
    return works;
}

} // namespace

bool looksLikeChromeTrace(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos) {
        return false;
    }
    return text[first] == '[' ? text.find("\"ph\"") != std::string_view::npos
                              : text[first] == '{' && text.find("\"traceEvents\"") != std::string_view::npos;
}

TimingSheet readChromeTrace(std::string_view text) {
    TraceEvents events = readTraceEvents(text);
    TimingSheet sheet;
    const bool hasSteps = assignSteps(events);
    if (!hasSteps) {
        sheet.assumptions.emplace_back("The trace marks no steps, so it is taken as one.");
    }
    const std::vector<TimedWork> works = workOfKinds(events);
    const std::vector<std::string> ranks = ranksOfThreads(events, sheet.assumptions);
    std::ranges::sort(events.slices, {}, &Slice::begin);
    // Slices that nest or overlap count once.
    std::map<std::pair<const TimingSheet::Cell*, TimedWork>, double> countedUntil;
    for (const Slice& slice : events.slices) {
        const TimedWork work = works[slice.kind];
        if (work == TimedWork::Waiting || ranks[slice.thread].empty() || (hasSteps && !slice.step)) {
            continue;
        }
        TimingSheet::Cell& cell = sheet.cellAt(ranks[slice.thread], slice.step.value_or(0));
        double& until = countedUntil.try_emplace({&cell, work}, slice.begin).first->second;
        (work == TimedWork::Compute ? cell.compute : cell.communication) +=
            1e-6 * std::max(0.0, slice.end - std::max(until, slice.begin));
        until = std::max(until, slice.end);
    }
    sheet.assumptions.emplace_back(
        "Events count as communication or waiting by their names, and all others as compute.");
    return sheet;
}

} // namespace stallscope
