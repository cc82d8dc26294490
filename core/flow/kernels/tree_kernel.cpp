#include "core/flow/kernels/tree_kernel.h"

#include "core/base/cancellation.h"
#include "core/workload/plan.h"

#include <cmath>
#include <numeric>

namespace stallscope {
namespace {

/// Far more than a tree is deep, so that a chain of losses still finds cells of its own.
constexpr double minCells = 256;

} // namespace

std::uint32_t TreeKernel::cellsFor(const Phase& phase, const Channel& channel, double cells) {
    const double affordable = cells / std::max(1.0, static_cast<double>(phase.connections.size()));
    return static_cast<std::uint32_t>(std::min<double>(channel.messages, std::max(affordable, minCells)));
}

bool TreeKernel::bundlesMessages(const Phase& phase, const PhaseTiming& timing) const {
    const Channel& channel = phase.channels.front();
    const bool usesCells = !hasSparseLosses(phase, timing);
    return std::ranges::any_of(timing.stalls, [&](const StallMap& map) {
        return thinsEvents(map) ||
               (usesCells && map.drawCost() > 0 && cellsFor(phase, channel, cells_) < channel.messages);
    });
}

bool TreeKernel::hasSparseLosses(const Phase& phase, const PhaseTiming& timing) const {
    // One lossy link would hand all its rays down the whole tree.
    constexpr double worstOverAverage = 4;
    double all = 0;
    double worst = 0;
    for (const StallMap& map : timing.stalls) {
        all += map.hazard();
        worst += map.largestSiteHazard();
    }
    return all <= sparseLosses_ * static_cast<double>(phase.connections.size()) &&
           worst <= worstOverAverage * sparseLosses_;
}

double TreeKernel::simulate(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw,
                            std::span<double> clock) {
    const double losses = drawEvents(phase, timing, draw);
    const bool isSparse = hasSparseLosses(phase, timing);
    nodeOfRank_.resize(clock.size());
    for (auto channel = phase.channels.begin(); channel != phase.channels.end();) {
        const std::uint32_t groupIndex = channel->group;
        const Group& group = phase.groups[groupIndex];
        findNodeReady(group, clock, nodeReady_);
        const double latest = std::ranges::max(nodeReady_);
        for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
            nodeReady_[node] -= latest;
            for (const Rank rank : group.ranksOn(node)) {
                nodeOfRank_[rank] = node;
            }
        }
        nodeDone_ = nodeReady_;
        for (; channel != phase.channels.end() && channel->group == groupIndex; ++channel) {
            throwIfStopped(stop_);
            const bool isHit = firstEvent_[channel->first + channel->count] > firstEvent_[channel->first];
            // The last node stands for the fabric's switches.
            const std::uint32_t nodes = group.nodeCount() + 1;
            if (isHit && isSparse) {
                envelope_.reset(nodes, channel->messages);
                simulateChannel(phase, *channel, timing, envelope_);
            } else {
                recurrence_.reset(nodes, channel->messages,
                                  isHit ? cellsFor(phase, *channel, cells_)
                                        : std::min(channel->messages, 2U));
                simulateChannel(phase, *channel, timing, recurrence_);
            }
        }
        for (const Rank rank : group.ranks) {
            clock[rank] = latest + nodeDone_[nodeOfRank_[rank]];
        }
    }
    return losses;
}

double TreeKernel::drawEvents(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw) {
    events_.clear();
    drift_.assign(phase.connections.size(), 0);
    double losses = 0;
    for (std::size_t kind = 0; kind < lossKinds; ++kind) {
        const StallMap& map = timing.stalls[kind];
        throwIfStopped(stop_);
        RandomStream random(draw.key / kind);
        if (draw.firstArrival[kind] >= map.hazard()) {
            continue;
        }
        if (!thinsEvents(map) || kind == indexOf(StallKind::TailTimeout)) {
            losses += map.drawDelays(draw.firstArrival[kind], random, events_, stop_);
            continue;
        }
        const double kept = eventLimit_ / map.hazard();
        losses += map.drawCount(random);
        map.drawThinnedDelays(kept, random, events_, stop_);
        for (const StallSite& site : map.sites()) {
            drift_[site.connection] += static_cast<float>(site.lossModel.meanDelay() * (1 - std::sqrt(kept)));
        }
    }
    sortEvents(phase.connections.size());
    return losses;
}

/// By counting, since there may be millions.
void TreeKernel::sortEvents(std::size_t connections) {
    firstEvent_.assign(connections + 1, 0);
    for (const StallEvent& event : events_) {
        ++firstEvent_[event.connection];
    }
    std::partial_sum(firstEvent_.begin(), firstEvent_.end(), firstEvent_.begin());
    sorted_.resize(events_.size());
    for (std::size_t at = 0; at < events_.size(); ++at) {
        pollStop(stop_, at);
        const StallEvent& event = events_[at];
        sorted_[--firstEvent_[event.connection]] = {static_cast<std::uint32_t>(event.message),
                                                    static_cast<float>(event.delay)};
    }
}

template <typename Solver>
void TreeKernel::simulateChannel(const Phase& phase, const Channel& channel, const PhaseTiming& timing,
                                 Solver& solver) {
    const Group& group = phase.groups[channel.group];
    const std::uint32_t switches = group.nodeCount();
    const bool sumsInFabric = phase.inSwitches.fabric && channel.count > 0;
    solver.start(switches, 0, 0);
    for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
        const float local = localTime(phase, group, node, timing.scaleUp);
        solver.start(node, static_cast<float>(nodeReady_[node]) + (phase.reduces ? local : 0),
                     local > 0 ? timing.scaleUp.send : 0);
    }
    for (std::uint32_t index = channel.first; index < channel.first + channel.count; ++index) {
        pollStop(stop_, index);
        const Connection& connection = phase.connections[index];
        const std::uint32_t from = nodeOfRank_[connection.from];
        TreeHop hop = treeHopOf(phase, channel, timing, index, from);
        hop.to = sumsInFabric ? switches : nodeOfRank_[connection.to];
        hop.fill += drift_[index];
        hop.stay += drift_[index];
        hop.delays =
            std::span(sorted_).subspan(firstEvent_[index], firstEvent_[index + 1] - firstEvent_[index]);
        const float sent = solver.send(hop);
        nodeDone_[from] = std::max<double>(nodeDone_[from], sent);
    }
    for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
        nodeDone_[node] =
            std::max<double>(nodeDone_[node], solver.lastArrival(sumsInFabric ? switches : node) +
                                                  localTime(phase, group, node, timing.scaleUp));
    }
}

} // namespace stallscope
