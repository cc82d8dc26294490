#include "core/imports/timings/measured_timings.h"

#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/number_text.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/diagnosis/diagnose.h"
#include "core/diagnosis/timing_figures.h"
#include "core/scenario/parameters/parameter.h"

#include <cmath>
#include <numeric>

namespace stallscope {
namespace {

using SheetRank = std::pair<const std::string, std::map<std::int64_t, TimingSheet::Cell>>;

std::vector<const SheetRank*> ranksInOrder(const TimingSheet& sheet) {
    std::multimap<std::string, const SheetRank*> sorted;
    for (const SheetRank& rank : sheet.ranks) {
        sorted.emplace(naturalKey(rank.first), &rank);
    }
    std::vector<const SheetRank*> ranks;
    for (const auto& entry : sorted) {
        ranks.push_back(entry.second);
    }
    return ranks;
}

std::vector<std::int64_t> wholeSteps(const TimingSheet& sheet, std::vector<std::string>& assumptions) {
    std::map<std::int64_t, std::size_t> ranksInStep;
    for (const SheetRank& rank : sheet.ranks) {
        for (const auto& cell : rank.second) {
            ++ranksInStep[cell.first];
        }
    }
    std::vector<std::int64_t> steps;
    for (const auto& [step, ranks] : ranksInStep) {
        if (ranks == sheet.ranks.size()) {
            steps.push_back(step);
        }
    }
    if (steps.empty()) {
        throw InputError({}, sheet.ranks.empty() ? "the file holds no times"
                                                 : "no step has a time for every rank");
    }
    if (steps.size() < ranksInStep.size()) {
        assumptions.push_back("At least one rank has no time in " +
                              formatCount(static_cast<double>(ranksInStep.size() - steps.size()),
                                          "step, which is", "steps, which are") +
                              " left out.");
    }
    return steps;
}

StepTimings timingsOf(const std::vector<const SheetRank*>& ranks, const std::vector<std::int64_t>& steps,
                      bool hasCompute) {
    const auto count = static_cast<std::uint32_t>(ranks.size());
    StepTimings timings{std::vector<GpuId>(count), {}, steps.size(), RankTimes(count), RankTimes(count),
                        RankTimes(count)};
    std::iota(timings.gpus.begin(), timings.gpus.end(), 0);
    for (const std::int64_t step : steps) {
        timings.lateStart.addStep();
        const std::span<float> compute = timings.compute.addStep();
        const std::span<float> send = timings.send.addStep();
        for (Rank rank = 0; rank < count; ++rank) {
            const TimingSheet::Cell& cell = ranks[rank]->second.at(step);
            compute[rank] = static_cast<float>(hasCompute ? cell.compute : cell.communication);
            send[rank] = static_cast<float>(cell.communication);
        }
        timings.steps.push_back({step, 1, Seconds{std::ranges::max(compute)}});
    }
    timings.receive = timings.send;
    return timings;
}

/// The mean over the steps of the median rank.
Seconds usualStepOf(const StepTimings& timings) {
    Moments medians;
    for (std::size_t step = 0; step < timings.steps.size(); ++step) {
        std::vector<float> times(timings.compute.inStep(step).begin(), timings.compute.inStep(step).end());
        const auto middle = times.begin() + (std::ssize(times) - 1) / 2;
        std::ranges::nth_element(times, middle);
        medians.add(*middle);
    }
    return Seconds{medians.mean()};
}

/// The file has no links, so the ranks stand on a fabric of bare GPUs, whose names then give way to theirs.
Diagnosis diagnoseRanks(const MeasuredTimings& measured) {
    std::vector<Vertex> vertices;
    for (Rank rank = 0; rank < measured.timings->ranks(); ++rank) {
        vertices.push_back({.tier = Tier::Gpu, .index = rank, .node = rank});
    }
    const Fabric bare(std::move(vertices), {});
    Diagnosis diagnosis = diagnose(
        {.fabric = &bare, .idealStep = usualStepOf(*measured.timings), .timings = *measured.timings});
    for (Suspect& suspect : diagnosis.suspects) {
        const Rank rank = *bare.findVertex(suspect.element);
        const std::string& label = measured.labels[rank];
        for (const std::string ending : {" ", ","}) {
            if (const std::size_t at = diagnosis.summary.find(suspect.element + ending);
                at != std::string::npos) {
                diagnosis.summary.replace(at, suspect.element.size(),
                                          measured.names[rank] + (label.empty() ? "" : " (" + label + ")"));
            }
        }
        suspect.element = measured.names[rank];
    }
    return diagnosis;
}

} // namespace

MeasuredTimings::MeasuredTimings(const TimingSheet& sheet) : assumptions(sheet.assumptions) {
    const std::vector<const SheetRank*> ranks = ranksInOrder(sheet);
    const std::vector<std::int64_t> steps = wholeSteps(sheet, assumptions);
    bool hasCompute = false;
    const bool hasIds =
        std::ranges::all_of(ranks, [](const SheetRank* rank) { return readIndex(rank->first).has_value(); });
    for (const SheetRank* rank : ranks) {
        labels.push_back(hasIds ? "" : rank->first);
        names.push_back("rank" + (hasIds ? rank->first : std::to_string(names.size())));
        for (const std::int64_t step : steps) {
            hasCompute = hasCompute || rank->second.at(step).compute > 0;
            hasCommunication = hasCommunication || rank->second.at(step).communication > 0;
        }
    }
    if (!hasCompute && !hasCommunication) {
        throw InputError({}, "all compute and communication times are 0");
    }
    if (!hasCompute) {
        assumptions.emplace_back(
            "Only communication is timed, so it is analysed like compute time. It includes waiting for "
            "peers, so the culprit may be the rank with the shortest times.");
    }
    timings = std::make_shared<StepTimings>(timingsOf(ranks, steps, hasCompute));
    std::vector<WeightedSample> all;
    std::vector<WeightedSample> slowest;
    for (std::size_t step = 0; step < steps.size(); ++step) {
        std::ranges::transform(timings->compute.inStep(step), std::back_inserter(all),
                               [](float time) { return WeightedSample{time}; });
        slowest.push_back({timings->steps[step].duration.count()});
    }
    rankTime = Distribution(std::move(all));
    slowestTime = Distribution(std::move(slowest));
    diagnosis = diagnoseRanks(*this);
}

Scenario scenarioLike(const MeasuredTimings& measured) {
    const StepTimings& timings = *measured.timings;
    const std::vector<Moments> logs = logComputeByRank(timings);
    Moments variances;
    for (const Moments& own : logs) {
        variances.add(timings.steps.size() > 1 ? own.variance() : 0);
    }
    Scenario scenario;
    const auto set = [&](const std::string& key, double value) {
        const Setting setting = findSetting(key);
        const Range allowed = setting.parameter->allowed;
        setting.assign(scenario, std::clamp(value, allowed.low, allowed.high));
    };
    const auto rounded = [](double value) { return std::round(value * 1e3) / 1e3; };
    const Seconds usual = usualStepOf(timings);
    set("fabric.gpus", timings.ranks());
    set("loss.rate", 0);
    set("runs", 100);
    set("jobs.0.steps", static_cast<double>(timings.steps.size()));
    set("jobs.0.compute_ms", rounded(Milliseconds{usual}.count()));
    set("jobs.0.compute_jitter", rounded(std::sqrt(variances.mean())));
    for (const Suspect& suspect : measured.diagnosis.suspects) {
        const auto rank = std::ranges::find(measured.names, suspect.element) - measured.names.begin();
        scenario.faults.push_back({FaultKind::SlowGpu, "gpu" + std::to_string(rank)});
        set("faults." + std::to_string(scenario.faults.size() - 1) + ".factor",
            rounded(std::exp(logs[rank].mean()) / std::max(usual.count(), 1e-12)));
    }
    scenario.description = "The GPUs, steps, compute, jitter and slow GPUs are measured. The fabric and the "
                           "collective are the defaults.";
    return scenario;
}

} // namespace stallscope
