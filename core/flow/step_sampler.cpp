#include "core/flow/step_sampler.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stallscope {
namespace {

/// Nanoseconds of steps for each run. Two steps are the fewest that tell a step's spread from a run's.
constexpr double runBudget = 4e5;
constexpr double fewestSteps = 2;
constexpr double mostSteps = 12;
/// Whether a step meets a loss costs one draw, so more steps are asked that than are played.
constexpr std::int64_t mostNaturalSteps = 16;

constexpr double negligibleChance = 1e-12;
/// A step then finishes less than once in 1e13.
constexpr double hopelessHazard = 30;

int affordableSteps(const CompiledJob& job, const JobTiming& timing, std::int64_t steps) {
    constexpr double rankCost = 12;
    double cost = rankCost * job.plan.ranks * static_cast<double>(job.plan.nodes.size());
    for (const PlanNode& node : job.plan.nodes) {
        for (const std::uint32_t stage : job.plan.stagesOf(node)) {
            cost += passCost(job.plan.stages[stage], timing.stages[stage]) *
                    (1 + std::min<double>(node.repeats,
                                          playedRepeats(job.plan.stages[stage], timing.stages[stage])));
        }
    }
    return static_cast<int>(
        std::min(static_cast<double>(steps), std::clamp(runBudget / cost, fewestSteps, mostSteps)));
}

/// Ties go by number.
bool isRarer(const ByMishap<double>& hazards, std::size_t left, std::size_t right) {
    return std::pair(hazards[left], left) < std::pair(hazards[right], right);
}

std::array<double, strata> stratumChances(const ByMishap<double>& hazards) {
    std::array<double, strata> chances{};
    chances[0] = std::exp(-std::accumulate(hazards.begin(), hazards.end(), 0.0));
    for (std::size_t kind = 0; kind < mishapKinds; ++kind) {
        double chance = -std::expm1(-hazards[kind]);
        for (std::size_t other = 0; other < mishapKinds; ++other) {
            chance *= isRarer(hazards, other, kind) ? std::exp(-hazards[other]) : 1;
        }
        chances[1 + kind] = chance;
    }
    std::ranges::replace_if(
        chances, [](double chance) { return chance < negligibleChance; }, 0);
    return chances;
}

double firstArrival(RandomKey stepKey, std::size_t kind) {
    return RandomStream(stepKey / Purpose::Failure / kind).exponential();
}

/// Rarer kinds are kept out, `kind` is certain, and commoner ones come as they will.
MishapDraw drawInStratum(const ByMishap<double>& hazards, std::size_t kind, RandomKey stepKey) {
    MishapDraw draw{.key = stepKey / Purpose::Loss};
    for (std::size_t other = 0; other < mishapKinds; ++other) {
        if (!isRarer(hazards, other, kind)) {
            draw.firstArrival[other] = firstArrival(stepKey, other);
        }
    }
    // An exponential taken modulo the hazard is one that is known to fall below it.
    draw.firstArrival[kind] = std::fmod(draw.firstArrival[kind], hazards[kind]) * (1 - 1e-9);
    return draw;
}

/// Draws the gap to each stage's first loss, and sees whether it ends inside the step.
void countStalledSteps(const CompiledJob& job, const JobTiming& timing, std::int64_t steps, RandomKey key,
                       JobRun& run) {
    ByMishap<double> hazards{};
    const std::vector<double> plays = job.plan.playsPerStep();
    for (std::size_t stage = 0; stage < plays.size(); ++stage) {
        for (std::size_t kind = 0; kind < lossKinds; ++kind) {
            hazards[kind] += plays[stage] * timing.stages[stage].mishaps[kind].lossHazard();
            run.fatalHazard += plays[stage] * timing.stages[stage].mishaps[kind].fatalHazard();
        }
    }
    hazards[indexOf(Mishap::Flap)] = timing.upsets.lossHazard();
    run.fatalHazard += timing.upsets.fatalHazard();
    run.lossHazard = std::accumulate(hazards.begin(), hazards.end(), 0.0);
    run.naturalSteps = static_cast<int>(std::min(steps, mostNaturalSteps));
    for (int step = 0; step < run.naturalSteps; ++step) {
        bool stalls = false;
        for (std::size_t kind = 0; kind < mishapKinds; ++kind) {
            stalls = stalls || firstArrival(key / step, kind) < hazards[kind];
        }
        run.stalledSteps += stalls ? 1 : 0;
    }
}

} // namespace

void sampleSteps(const CompiledJob& job, const JobTiming& timing, std::int64_t steps, RandomKey key,
                 StepPlayer& player, JobRun& run) {
    countStalledSteps(job, timing, steps, key, run);
    if (run.fatalHazard > hopelessHazard) {
        return;
    }
    run.stratumChance = stratumChances(timing.hazards);
    run.nodeTimes.assign(job.plan.nodes.size(), 0);
    run.steps.resize(affordableSteps(job, timing, steps));
    const auto count = static_cast<double>(run.steps.size());
    for (std::size_t index = 0; index < run.steps.size(); ++index) {
        StepSample& sample = run.steps[index];
        StepLuck luck;
        if (job.jitter.isOn()) {
            luck.jitter = key / index / Purpose::Jitter;
        }
        for (std::size_t stratum = 0; stratum < strata; ++stratum) {
            const double chance = run.stratumChance.at(stratum);
            sample.duration.at(stratum) = sample.duration[0];
            // The clean step is always played: it is what the others are slower than.
            if (stratum > 0 && chance == 0) {
                continue;
            }
            if (stratum > 0) {
                luck.mishaps = drawInStratum(timing.hazards, stratum - 1, key / index);
            }
            const StepOutcome& outcome =
                stratum == 0 && !luck.jitter ? timing.quiet : player.play(job, timing, luck);
            sample.duration.at(stratum) = std::max(outcome.duration, sample.duration[0]);
            sample.losses.at(stratum) = outcome.losses;
            run.upsetTime += chance / count *
                             std::min(outcome.upsetTime, sample.duration.at(stratum) - sample.duration[0]);
            for (std::size_t node = 0; node < run.nodeTimes.size(); ++node) {
                run.nodeTimes[node] += chance / count * outcome.nodeTimes[node];
            }
        }
    }
}

} // namespace stallscope
