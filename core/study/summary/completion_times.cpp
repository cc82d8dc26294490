#include "core/study/summary/completion_times.h"

#include "core/study/summary/step_pool.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stallscope {
namespace {

/// The strata of a run with the stall-free one last and the others rarest first.
struct StrataByRarity {
    explicit StrataByRarity(const JobRun& run) {
        std::iota(order.begin(), order.end(), 1);
        order.back() = 0;
        std::stable_sort(order.begin(), order.end() - 1, [&](std::size_t left, std::size_t right) {
            return run.stratumChance.at(left) < run.stratumChance.at(right);
        });
        double rest = 0;
        for (std::size_t at = strata; at-- > 0;) {
            const double own = run.stratumChance.at(order.at(at));
            rest += own;
            chance.at(at) = rest > 0 ? own / rest : 1;
        }
    }

    std::array<std::size_t, strata> order{};
    /// For a step that is in none of the strata before.
    std::array<double, strata> chance{};
};

/// One job in which the rarest stratum that occurs is number `rarest` of the order.
double drawJob(std::span<const StepPool> pools, std::size_t run, const StrataByRarity& ranking,
               std::size_t rarest, double steps, RandomStream& random) {
    double total = 0;
    double left = steps;
    for (std::size_t at = rarest; at < strata && left > 0; ++at) {
        const double chance = ranking.chance.at(at);
        const double count =
            at == rarest ? random.positiveBinomial(left, chance) : random.binomial(left, chance);
        total += pools[ranking.order.at(at)].drawSum(run, steps - left, count, random);
        left -= count;
    }
    return total;
}

/// Which packets a full buffer drops is chance, and differs from step to step. A run simulates that for a
/// step or two only, so it must not be treated as a lasting difference between runs.
bool dropsSetRunsApart(std::span<const JobRun* const> runs) {
    Moments dropping;
    Moments rest;
    for (const JobRun* run : runs) {
        const double own = run->retransmission == Retransmission::AfterDrops ? run->queueTime : 0;
        dropping.add(own);
        rest.add(run->noiseFreeStep - own);
    }
    return dropping.variance() > rest.variance();
}

std::vector<StepPool> poolsByStratum(const Experiment& experiment, std::size_t job,
                                     std::span<const JobRun* const> runs) {
    RunVariation variation = experiment.variesByRun() ? RunVariation::PerRun : RunVariation::None;
    variation =
        experiment.repicksPathsEachStep(job) || dropsSetRunsApart(runs) ? RunVariation::PerStep : variation;
    std::vector<StepPool> pools;
    for (std::size_t stratum = 0; stratum < strata; ++stratum) {
        pools.emplace_back(runs, stratum, variation);
    }
    return pools;
}

} // namespace

CompletionTimes findCompletionTimes(const Experiment& experiment, std::size_t job,
                                    std::span<const JobRun* const> runs,
                                    std::span<const Stretches> withFailures) {
    const auto steps = static_cast<double>(experiment.scenario.jobs[job].steps);
    const std::vector<StepPool> pools = poolsByStratum(experiment, job, runs);
    std::vector<WeightedSample> samples;
    std::vector<SampledJob> sampledJobs;
    std::vector<std::optional<Seconds>> byRun(runs.size());
    const Stretches unstretched{1};
    Moments uncertainty;
    for (std::size_t index = 0; index < runs.size(); ++index) {
        const JobRun& run = *runs[index];
        const RandomKey key = experiment.keyOfRun(static_cast<int>(index)) / job;
        if (withFailures.empty() ? run.fails(key, experiment.scenario.jobs[job].steps)
                                 : withFailures[index].empty()) {
            continue;
        }
        const Stretches& stretches = withFailures.empty() ? unstretched : withFailures[index];
        const auto draws = static_cast<double>(stretches.size());
        RandomStream random(key / Purpose::Completion);
        // Its first draw has decided whether the run fails.
        random.next();
        // Like steps, jobs that meet a rare stratum are drawn on purpose and weighted.
        const StrataByRarity ranking(run);
        double weightLeft = 1;
        double mean = 0;
        for (std::size_t at = 0; at < strata; ++at) {
            const double chance = chanceOfAny(ranking.chance.at(at), steps);
            const double weight = weightLeft * (chance > 1 - minEscapeChance ? 1 : chance);
            weightLeft -= weight;
            if (weight > negligibleChance) {
                const double time =
                    drawJob(pools, index, ranking, at, steps, random) + steps * run.meanSharingWait();
                mean += weight * time;
                for (const double stretch : stretches) {
                    samples.push_back({stretch * time, weight / draws});
                    sampledJobs.push_back({static_cast<std::uint32_t>(index),
                                           static_cast<std::uint8_t>(ranking.order.at(at)),
                                           Seconds{stretch * time}, weight / draws});
                }
            }
        }
        // Pooling hides the error in each run's own mean, which the interval must still show.
        for (std::size_t stratum = 0; stratum < strata && steps > static_cast<double>(run.steps.size());
             ++stratum) {
            mean +=
                steps * run.stratumChance.at(stratum) * (run.meanOf(stratum) - pools[stratum].meanOf(index));
        }
        mean *= std::accumulate(stretches.begin(), stretches.end(), 0.0) / draws;
        uncertainty.add(mean);
        byRun[index] = Seconds{mean};
    }
    const auto runCount = static_cast<double>(runs.size());
    CompletionTimes times{
        .jct = Distribution(std::move(samples)),
        .failedRuns = estimateProportion(runCount - static_cast<double>(uncertainty.count()), runCount),
        .sampledJobs = std::move(sampledJobs),
        .byRun = std::move(byRun)};
    const double halfWidth =
        std::hypot(uncertainty.estimateMean().high - uncertainty.mean(), steps * reachOfBorrowing(runs));
    times.mean = {times.jct.mean(), std::max(0.0, times.jct.mean() - halfWidth),
                  times.jct.mean() + halfWidth};
    return times;
}

} // namespace stallscope
