#include "core/base/format.h"
#include "core/diagnosis/evidence.h"

#include <cmath>

namespace stallscope {
namespace {

/// A link stands out when it has this many times the errors that the others' rate predicts, and these more.
constexpr double outlierFactor = 4;
constexpr double outlierErrors = 12;
/// A stall of this share of the step is felt.
constexpr double noticeable = 0.01;

/// Stalls that fall on some ranks only.
struct UnevenStalls {
    /// What the worst rank's sends lose in the mean step, beyond what most do.
    Seconds cost{};
    /// Of the steps, those in which that is felt.
    double share = 0;
};

UnevenStalls findUnevenStalls(const Observations& seen) {
    const StepTimings& timings = seen.timings;
    std::vector<double> clean(timings.ranks());
    for (const PhaseReading& phase : seen.phases) {
        std::ranges::transform(clean, phase.send, clean.begin(),
                               [&](double sum, float send) { return sum + phase.executions * send; });
    }
    std::vector<double> stalls;
    for (Rank rank = 0; rank < timings.ranks(); ++rank) {
        stalls.push_back(
            meanOverSteps(timings, [&](std::size_t step) { return timings.send.inStep(step)[rank]; }) -
            clean[rank]);
    }
    const double felt = meanOverSteps(timings, [&](std::size_t step) {
        const std::span<const float> send = timings.send.inStep(step);
        return std::equal(send.begin(), send.end(), clean.begin(),
                          [&](float time, double usual) {
                              return time - usual < noticeable * seen.idealStep.count();
                          })
                   ? 0
                   : 1;
    });
    // A rank with time to spare can stall unnoticed.
    const double slowest =
        meanOverSteps(timings, [&](std::size_t step) { return std::ranges::max(timings.send.inStep(step)); });
    return {Seconds{std::min(std::ranges::max(stalls) - quantileOf(stalls, 0.25),
                             slowest - std::ranges::max(clean))},
            felt};
}

/// Errors for each packet on most links. Few links have any where they are rare, so the worst few are left
/// out of a sum, in place of taking a median.
double usualErrorRate(const Observations& seen) {
    std::vector<LinkReading> links = seen.links;
    std::erase_if(links, [](const LinkReading& link) { return link.packets == 0; });
    std::ranges::sort(links, {}, [](const LinkReading& link) { return link.errors / link.packets; });
    LinkReading sum;
    for (const LinkReading& link : std::span(links).first(links.size() - (links.size() + 3) / 4)) {
        sum.errors += link.errors;
        sum.packets += link.packets;
    }
    return sum.packets > 0 ? sum.errors / sum.packets : 0;
}

/// Gives the part of `stalled` that they explain.
Seconds examineErrors(const Observations& seen, Seconds stalled, const std::vector<bool>& isUsed,
                      std::vector<Suspect>& suspects) {
    const double usualRate = usualErrorRate(seen);
    std::vector<LinkReading> outliers;
    double allErrors = 0;
    double outlying = 0;
    double worst = 0;
    for (const LinkReading& link : seen.links) {
        allErrors += link.errors;
        if (link.errors > outlierFactor * usualRate * link.packets + outlierErrors) {
            outliers.push_back(link);
            outlying += link.errors;
            worst = std::max(worst, link.errors);
        }
    }
    if (outliers.empty()) {
        return {};
    }
    const UnevenStalls uneven = findUnevenStalls(seen);
    // In an all-to-all every rank sends over the link, so none stands out, and stalls are dealt out by
    // errors.
    const bool hitsAll = std::ranges::any_of(seen.phases, &PhaseReading::isAllToAll);
    const Seconds cost = std::max(uneven.cost, hitsAll ? stalled * outlying / allErrors : Seconds{});
    std::map<LinkId, Suspect> cables;
    for (const LinkReading& link : outliers) {
        cables[link.link] = {
            seen.fabric->linkName(link.link), Finding::LossyLink, uneven.share, cost * link.errors / worst,
            "corrupts " + formatProbability({link.errors / link.packets}) + " of its packets"};
    }
    addByVertex(*seen.fabric, cables, isUsed, suspects);
    return std::min(cost, stalled);
}

Seconds examineFlaps(const Observations& seen, const std::vector<bool>& isUsed,
                     std::vector<Suspect>& suspects) {
    const StepTimings& timings = seen.timings;
    const double share =
        meanOverSteps(timings, [&](std::size_t step) { return timings.steps[step].linkWentDown ? 1 : 0; });
    const double calm = meanOverSteps(timings, [&](std::size_t step) {
        return timings.steps[step].linkWentDown ? 0 : timings.steps[step].duration.count();
    });
    const Seconds usual = share < 1 ? Seconds{calm / (1 - share)} : seen.idealStep;
    const Seconds cost = std::max(Seconds{}, Seconds{meanOverSteps(timings, [&](std::size_t step) {
                                      return timings.steps[step].linkWentDown
                                                 ? (timings.steps[step].duration - usual).count()
                                                 : 0;
                                  })});
    double most = 0;
    for (const LinkReading& link : seen.links) {
        most = std::max(most, link.timesDown);
    }
    std::map<LinkId, Suspect> cables;
    for (const LinkReading& link : seen.links) {
        if (link.timesDown > 0) {
            cables[link.link] = {seen.fabric->linkName(link.link), Finding::FlappingLink, share,
                                 cost * link.timesDown / most,
                                 "goes down " + formatCount(link.timesDown, "time") + " in the run"};
        }
    }
    addByVertex(*seen.fabric, cables, isUsed, suspects);
    return cost;
}

void examineSharedPorts(const Observations& seen, std::vector<Suspect>& suspects) {
    if (seen.sharedPorts.empty()) {
        return;
    }
    // Two jobs are on a port at once about as often as the product of their loads.
    const SharedPort port = std::ranges::max(
        seen.sharedPorts, {}, [](const SharedPort& own) { return own.ownLoad * own.otherLoad; });
    suspects.push_back({seen.fabric->linkName(linkOf(port.id)), Finding::OtherJobs,
                        findUnevenStalls(seen).share, seen.waitBehindOthers,
                        "is healthy, but other jobs keep it busy " +
                            formatPercent(std::min(1.0, port.otherLoad)) + " of the time"});
}

} // namespace

void examineStalls(const Observations& seen, Excess& excess, std::vector<Suspect>& suspects) {
    std::vector<bool> isUsed(seen.fabric->links().size());
    for (const LinkReading& link : seen.links) {
        isUsed[link.link] = link.packets > 0;
    }
    const Seconds flaps = examineFlaps(seen, isUsed, suspects);
    const Seconds stalled = std::max(Seconds{}, excess.whole - excess.waitForCompute - excess.slowPhases -
                                                    flaps - seen.waitBehindOthers - seen.oversubscription);
    excess.scatteredLoss = stalled - examineErrors(seen, stalled, isUsed, suspects);
    examineSharedPorts(seen, suspects);
}

} // namespace stallscope
