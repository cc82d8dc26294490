#include "core/base/encoding.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/imports/timings/timing_sheet.h"
#include "core/imports/timings/trace_events.h"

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
    if (events.rank) {
        std::vector<std::string> same(events.threads.size(), std::to_string(*events.rank));
        return same;
    }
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
        assumptions.emplace_back("Threads with no rank are left out, because other threads have one.");
    }
    return ranks;
}

/// PyTorch's profiler marks each step as "ProfilerStep#7".
std::optional<std::uint32_t> stepMarkedBy(const TraceEvents::Kind& kind) {
    constexpr std::string_view mark = "profilerstep#";
    return lowerCase(kind.name).starts_with(mark) ? readIndex(std::string_view(kind.name).substr(mark.size()))
                                                  : std::nullopt;
}

bool isKernel(const TraceEvents::Kind& kind) {
    return lowerCase(kind.category) == "kernel";
}

/// By correlation, when the host launched it. Unset for one that several calls share, as in merged traces.
std::map<std::int64_t, std::optional<double>> launchTimes(const TraceEvents& events) {
    std::vector<bool> launches;
    for (const TraceEvents::Kind& kind : events.kinds) {
        launches.push_back(containsAny(lowerCase(kind.category), {"runtime", "driver"}));
    }
    std::map<std::int64_t, std::optional<double>> times;
    for (const Slice& slice : events.slices) {
        if (slice.correlation && launches[slice.kind]) {
            const auto [entry, isNew] = times.try_emplace(*slice.correlation, slice.begin);
            entry->second = isNew ? entry->second : std::nullopt;
        }
    }
    return times;
}

/// Gives a slice without a step that of the last mark before it. The host runs ahead of its GPU, so a kernel
/// goes by its launch. False where no slice has a step.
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
    const auto launches = launchTimes(events);
    for (Slice& slice : events.slices) {
        const auto launch = slice.correlation ? launches.find(*slice.correlation) : launches.end();
        const double asked = launch == launches.end() ? slice.begin : launch->second.value_or(slice.begin);
        if (const auto next = marks.upper_bound(asked); !slice.step && next != marks.begin()) {
            slice.step = std::prev(next)->second;
        }
    }
    return std::ranges::any_of(events.slices, [](const Slice& slice) { return slice.step.has_value(); });
}

/// By kind. Where a trace has the GPUs' own kernels, the host's calls do not count.
std::vector<TimedWork> workOfKinds(const TraceEvents& events) {
    const bool hasKernels = std::ranges::any_of(events.kinds, isKernel);
    std::vector<TimedWork> works;
    for (const TraceEvents::Kind& kind : events.kinds) {
        // PyTorch wraps its whole recording in a slice of the category "Trace".
        const bool counts =
            !stepMarkedBy(kind) && lowerCase(kind.category) != "trace" && (!hasKernels || isKernel(kind));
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
    const std::string_view start = text.substr(first, 2);
    const bool startsWithComment = start == "//" || start == "/*";
    return ((start[0] == '[' || startsWithComment) && containsAny(text, {"\"ph\""})) ||
           ((start[0] == '{' || startsWithComment) &&
            containsAny(text, {"\"traceEvents\"", "\"deviceProperties\""}));
}

TimingSheet readChromeTrace(std::string_view text, const std::stop_token& stop) {
    TraceEvents events = readTraceEvents(text, stop);
    TimingSheet sheet;
    if (events.unfinished > 0) {
        sheet.assumptions.emplace_back("Events that do not end are left out.");
    }
    const bool hasSteps = assignSteps(events);
    if (!hasSteps) {
        sheet.assumptions.emplace_back("The trace marks no steps, so it is read as one step.");
    }
    const std::vector<TimedWork> works = workOfKinds(events);
    const std::vector<std::string> ranks = ranksOfThreads(events, sheet.assumptions);
    for (const std::string& rank : ranks) {
        if (rank.find(replacementCharacter) != std::string::npos) {
            throw InputError({},
                             "the rank " + inQuotes(rank) + " is not UTF-8; " + std::string(encodingAdvice));
        }
    }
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
        std::ranges::any_of(events.kinds, isKernel)
            ? "Only the GPUs' kernels count: NCCL's as communication, and all others as compute."
            : "Events count as communication or waiting by their names, and all others as compute.");
    sheet.namesItsRanks = events.rank || sheet.ranks.size() > 1;
    return sheet;
}

} // namespace stallscope
