#include "core/study/analysis/sampled_steps.h"

#include "core/flow/step/run_record.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

double distanceFrom(double value, double low, double high) {
    return std::max({0.0, low - value, value - high});
}

StepId stepOfJob(const JobResult& job, double low, double high) {
    const SampledJob chosen = std::ranges::min(job.sampledJobs, {}, [&](const SampledJob& sample) {
        return std::pair(distanceFrom(sample.jct.count(), low, high), -sample.weight);
    });
    return std::ranges::min(job.sampledSteps, {},
                            [&](const SampledStep& step) {
                                return std::tuple(step.id.run != chosen.run,
                                                  step.id.stratum != chosen.stratum, -step.weight);
                            })
        .id;
}

} // namespace

std::vector<SampledStep> listSampledSteps(std::span<const JobRun* const> runs) {
    std::vector<SampledStep> steps;
    for (std::uint32_t number = 0; number < runs.size(); ++number) {
        const JobRun& run = *runs[number];
        const std::vector<WeightedSample> waits = run.waitLevels();
        for (std::int64_t step = 0; step < std::ssize(run.steps); ++step) {
            for (std::size_t stratum = 0; stratum < strata; ++stratum) {
                const double weight = run.stratumChance.at(stratum) / static_cast<double>(run.steps.size());
                for (std::size_t level = 0; level < waits.size() && weight > 0; ++level) {
                    steps.push_back(
                        {{number, step, static_cast<std::uint8_t>(stratum), static_cast<std::uint8_t>(level)},
                         Seconds{run.steps[step].duration.at(stratum) + waits[level].value},
                         run.steps[step].losses.at(stratum),
                         weight * waits[level].weight});
                }
            }
        }
    }
    steps.shrink_to_fit();
    return steps;
}

std::optional<StepId> findStep(const JobResult& job, StepMeasure measure, double low, double high) {
    if (job.sampledSteps.empty() || (measure == StepMeasure::Jct && job.sampledJobs.empty())) {
        return std::nullopt;
    }
    if (measure == StepMeasure::Jct) {
        return stepOfJob(job, low, high);
    }
    return std::ranges::min(job.sampledSteps, {},
                            [&](const SampledStep& step) {
                                const double value =
                                    measure == StepMeasure::Stalls ? step.losses : step.duration.count();
                                return std::pair(distanceFrom(value, low, high), -step.weight);
                            })
        .id;
}

std::optional<StepId> typicalStep(const JobResult& job) {
    const auto end =
        std::ranges::find_if(job.sampledSteps, [](const SampledStep& step) { return step.id.run > 0; });
    const std::span first(job.sampledSteps.begin(), end);
    if (first.empty()) {
        const double median = job.stepTime.quantile(0.5);
        return findStep(job, StepMeasure::StepTime, median, median);
    }
    Seconds mean{};
    double withLoss = 0;
    for (const SampledStep& step : first) {
        mean += step.weight * step.duration;
        withLoss += step.losses > 0 ? step.weight : 0;
    }
    // A rare loss that costs next to nothing can lie nearest to the mean.
    const double leastTypical = 1e-3 * std::ranges::max(first, {}, &SampledStep::weight).weight;
    return std::ranges::min(first, {},
                            [&](const SampledStep& step) {
                                return std::tuple(withLoss >= 0.5 && step.losses == 0,
                                                  step.weight < leastTypical,
                                                  std::chrono::abs(step.duration - mean));
                            })
        .id;
}

std::optional<StepId> stepWithLoss(const JobResult& job) {
    const auto found = std::ranges::min_element(job.sampledSteps, {}, [](const SampledStep& step) {
        return std::tuple(step.losses == 0, step.id.run > 0, -step.weight);
    });
    return found != job.sampledSteps.end() && found->losses > 0 ? std::optional(found->id) : std::nullopt;
}

} // namespace stallscope
