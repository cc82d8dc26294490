#include "core/workload/training/collective_estimate.h"

#include "core/fabric/switch_choice.h"
#include "core/transport/loss_units.h"
#include "core/workload/library/tuner.h"

#include <cmath>

namespace stallscope {
namespace {

/// About the largest of so many Poisson counts, by Bernstein's bound.
double largestCount(double mean, double counts) {
    const double tail = std::log(std::max(1.0, counts));
    return std::min(mean * counts, mean + std::sqrt(2 * mean * tail) + tail / 6);
}

/// How many times as long a transfer takes on the busiest uplink as on its NIC.
double crowding(const Scenario& scenario, double shareLeavingLeaf, double flowsPerNic) {
    const double load = shareLeavingLeaf * scenario.fabric.oversubscription;
    const double flows = flowsPerNic * scenario.routing.queuePairs;
    return std::max(
        1.0, scenario.routing.picksPaths() ? largestCount(load * flows, scenario.fabric.gpus) / flows : load);
}

/// Only a lost operation, or a message's last packet, waits for the timer.
double timeoutsIn(double bytes, const Scenario& scenario) {
    constexpr int linksOverSpine = 4;
    const WireMessage message = onTheWire({std::llround(std::clamp(bytes, 1.0, 0x1p50))}, scenario.transport);
    const LossTrials trials(scenario);
    const double losses = trials.chance().value * trials.in(message, linksOverSpine);
    return scenario.loss.per == LossUnit::Operation ? losses : losses / message.packets;
}

/// A ring waits for its longest chain of losses, which grows with the root of their density.
double timeoutsOfRing(const ModelCollective& collective, const GroupSize& group, double channels,
                      const Scenario& scenario) {
    const double rounds = (collective.kind == CollectiveKind::AllReduce ? 2.0 : 1.0) * (group.ranks - 1);
    const double inMessage = timeoutsIn(collective.bytes / group.ranks / channels, scenario);
    const double density = inMessage * group.nodes / group.ranks;
    return rounds * std::min(inMessage * group.nodes * channels, density + 1.5 * std::sqrt(density));
}

} // namespace

Seconds estimateCollective(const ModelCollective& collective, const Scenario& scenario, RankSpread spread) {
    if (collective.ranks == 1) {
        return {};
    }
    const FabricSpec& fabric = scenario.fabric;
    const double nicsPerGpu = static_cast<double>(fabric.nicsInNode()) / fabric.gpusInNode();
    const double nicRate = nicsPerGpu * fabric.nicRate().bytesPerSecond();
    const double inLeaf = chooseSwitches(fabric).nicsPerLeaf / nicsPerGpu;
    const double span = 1.0 * collective.ranks * spread.distance;
    const double leavingLeaf =
        span <= inLeaf ? 0 : std::min(1.0, std::max(spread.distance, spread.inDomain) / inLeaf);
    const Seconds timeout = packetTimeout(scenario.transport);
    if (collective.parallelism == Parallelism::Pipeline) {
        return Seconds{collective.bytes / nicRate} * crowding(scenario, leavingLeaf, 1) +
               timeout * timeoutsIn(collective.bytes, scenario);
    }
    const std::uint32_t local = std::clamp(spread.inDomain / collective.stride, 1U, collective.ranks);
    if (collective.kind == CollectiveKind::AllToAll) {
        const double message = collective.bytes / collective.ranks;
        const double remote = collective.ranks - local;
        const double onFabric =
            remote > 0 ? remote / nicRate * crowding(scenario, std::max(0.0, 1 - inLeaf / span), remote) : 0;
        return Seconds{message * std::max(onFabric, (collective.ranks - 1) /
                                                        fabric.attainableScaleUpRate().bytesPerSecond())} +
               timeout * largestCount(timeoutsIn(message, scenario), remote * collective.ranks);
    }
    const double nics = std::clamp(spread.fewestInDomain / collective.stride, 1U, local) * nicsPerGpu;
    const GroupSize group{collective.ranks, divideRoundingUp(collective.ranks, local),
                          static_cast<std::uint32_t>(std::ceil(nics))};
    const Bytes size{static_cast<std::int64_t>(std::min(collective.bytes, 0x1p50))};
    const Tuning tuning = tune(scenario, {.kind = collective.kind, .size = size}, group);
    if (group.nodes == 1) {
        return tuning.estimate;
    }
    const double channels = 1.0 * tuning.channels.nics * tuning.channels.perNic;
    const Seconds onNics{(collective.kind == CollectiveKind::AllReduce ? 2 : 1) * collective.bytes /
                         (nics * fabric.nicRate().bytesPerSecond())};
    // A ring catches up on a loss while it waits for its most crowded link, so the two add up only in part.
    return tuning.estimate +
           Seconds{std::hypot(onNics.count() * (crowding(scenario, leavingLeaf, tuning.channels.perNic) - 1),
                              timeout.count() * timeoutsOfRing(collective, group, channels, scenario))};
}

} // namespace stallscope
