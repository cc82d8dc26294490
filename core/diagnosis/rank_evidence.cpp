#include "core/base/format.h"
#include "core/base/statistics.h"
#include "core/diagnosis/evidence.h"
#include "core/diagnosis/timing_figures.h"

#include <cmath>
#include <numeric>

namespace stallscope {
namespace {

/// The chance that jitter alone gets any rank of a job called slow.
constexpr double falseAlarms = 1e-3;
/// However sure, a rank that is slower by less is not called slow.
constexpr double minSlowness = 0.005;

/// By rank, the mean logarithm of its compute time, and that mean's standard error.
std::pair<std::vector<double>, double> logComputeTimes(const StepTimings& timings) {
    std::vector<double> means;
    double variance = 0;
    for (const Moments& own : logComputeByRank(timings)) {
        means.push_back(own.mean());
        variance += own.variance() / timings.ranks();
    }
    const auto steps = static_cast<double>(timings.steps.size());
    double freedom = (steps - 1) * timings.ranks();
    if (timings.steps.size() == 1) {
        // Only the other ranks tell what jitter is. The quartiles of a normal lie 1.349 deviations apart.
        variance = std::pow((quantileOf(means, 0.75) - quantileOf(means, 0.25)) / 1.349, 2);
        freedom = timings.ranks() / 4.0;
    }
    // The last two factors allow for the error in the median, and roughly for that in the variance.
    return {means, std::sqrt(variance / steps * (1 + 2.0 / timings.ranks())) * (1 + 6 / freedom)};
}

double latestOf(std::span<const float> times, std::span<const Rank> ranks) {
    return times[std::ranges::max(ranks, {}, [&](Rank rank) { return times[rank]; })];
}

void examineCompute(const Observations& seen, Excess& excess, std::vector<Suspect>& suspects) {
    const StepTimings& timings = seen.timings;
    const auto [means, error] = logComputeTimes(timings);
    const double usual = quantileOf(means, 0.5);
    const double limit =
        usual + std::max(minSlowness, error * normalQuantile(1 - falseAlarms / timings.ranks()));
    std::vector<Rank> slow;
    std::vector<Rank> healthy;
    for (Rank rank = 0; rank < timings.ranks(); ++rank) {
        (means[rank] > limit ? slow : healthy).push_back(rank);
    }
    std::vector<double> lastHealthy;
    for (std::size_t step = 0; step < timings.steps.size(); ++step) {
        lastHealthy.push_back(latestOf(timings.compute.inStep(step), healthy));
    }
    excess.noise = Seconds{meanOverSteps(timings, [&](std::size_t step) { return lastHealthy[step]; }) -
                           std::exp(usual)};
    excess.waitForCompute += Seconds{
        meanOverSteps(timings,
                      [&](std::size_t step) { return std::ranges::max(timings.compute.inStep(step)); }) -
        std::exp(usual)};
    for (const auto& group : groupByNode(seen, slow)) {
        const auto lead = [&](std::size_t step) {
            return std::max(0.0, latestOf(timings.compute.inStep(step), group.second) - lastHealthy[step]);
        };
        double slowness = 0;
        for (const Rank rank : group.second) {
            slowness += (means[rank] - usual) / static_cast<double>(group.second.size());
        }
        suspects.push_back(
            {group.first, Finding::SlowCompute,
             meanOverSteps(timings, [&](std::size_t step) { return lead(step) > 0 ? 1 : 0; }),
             Seconds{meanOverSteps(timings, lead)},
             "computes " + formatPercent(std::expm1(slowness)) + " longer than the other GPUs"});
    }
}

void examineStarts(const Observations& seen, Excess& excess, std::vector<Suspect>& suspects) {
    const StepTimings& timings = seen.timings;
    // By step: the last to finish computing had all begun together, and as they did.
    std::vector<double> together;
    std::vector<double> last;
    std::vector<bool> isLate(timings.ranks());
    for (std::size_t step = 0; step < timings.steps.size(); ++step) {
        const std::span<const float> late = timings.lateStart.inStep(step);
        const std::span<const float> compute = timings.compute.inStep(step);
        together.push_back(std::ranges::max(compute));
        last.push_back(together.back());
        for (Rank rank = 0; rank < timings.ranks(); ++rank) {
            isLate[rank] = isLate[rank] || late[rank] + compute[rank] > together.back();
            last.back() = std::max<double>(last.back(), late[rank] + compute[rank]);
        }
    }
    excess.waitForCompute +=
        Seconds{meanOverSteps(timings, [&](std::size_t step) { return last[step] - together[step]; })};
    std::vector<Rank> ranks(timings.ranks());
    std::iota(ranks.begin(), ranks.end(), 0);
    std::erase_if(ranks, [&](Rank rank) { return !isLate[rank]; });
    for (const auto& group : groupByNode(seen, ranks)) {
        double longest = 0;
        const auto lead = [&](std::size_t step) {
            double own = 0;
            for (const Rank rank : group.second) {
                const float late = timings.lateStart.inStep(step)[rank];
                own = std::max(own, late + timings.compute.inStep(step)[rank] - together[step]);
                longest = std::max<double>(longest, late);
            }
            return own;
        };
        const double share = meanOverSteps(timings, [&](std::size_t step) { return lead(step) > 0 ? 1 : 0; });
        suspects.push_back({group.first, Finding::LateStart, share, Seconds{meanOverSteps(timings, lead)},
                            "starts up to " + formatDuration(Seconds{longest}) + " late"});
    }
}

void examineHosts(const Observations& seen, std::vector<Suspect>& suspects) {
    const std::uint32_t ranks = seen.timings.ranks();
    std::vector<double> costs(ranks);
    std::vector<double> delays(ranks);
    for (const PhaseReading& phase : seen.phases) {
        std::vector<float> usual;
        for (const std::optional<float>& time : phase.inHost) {
            usual.insert(usual.end(), time ? 1 : 0, time.value_or(0));
        }
        const double limit = quantileOf(usual, 0.25);
        const double slowest = std::ranges::max(phase.send);
        const double late = std::max(0.0, (phase.duration - phase.idealDuration).count());
        for (Rank rank = 0; rank < ranks; ++rank) {
            const double inHost = phase.inHost[rank].value_or(0);
            const double delay = inHost > limit * sameWithin ? inHost - limit : 0;
            costs[rank] += phase.executions * std::clamp(delay - (slowest - phase.send[rank]), 0.0, late);
            delays[rank] += phase.executions * delay;
        }
    }
    std::vector<Rank> delayed(ranks);
    std::iota(delayed.begin(), delayed.end(), 0);
    std::erase_if(delayed, [&](Rank rank) { return delays[rank] == 0; });
    for (const auto& [name, members] : groupByNode(seen, delayed)) {
        const Rank worst = std::ranges::max(members, {}, [&](Rank rank) { return costs[rank]; });
        suspects.push_back({name, Finding::SlowHost, 1, Seconds{costs[worst]},
                            "delays its messages by " + formatDuration(Seconds{delays[worst]}) +
                                " more per step than other hosts"});
    }
}

} // namespace

void examineRanks(const Observations& seen, Excess& excess, std::vector<Suspect>& suspects) {
    examineCompute(seen, excess, suspects);
    examineStarts(seen, excess, suspects);
    examineHosts(seen, suspects);
}

} // namespace stallscope
