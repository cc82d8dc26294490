#include "core/flow/kernels/tree_kernel.h"

#include "core/base/cancellation.h"
#include "core/workload/plan.h"

#include <cmath>
#include <numeric>

namespace stallscope {
namespace {

/// Far more than a tree is deep, so that a chain of losses still finds cells of its own.
constexpr double minCells = 256;

/// Passing a message along a node's ranks.
float localChain(const Group& group, std::uint32_t node, const ConnectionTiming& scaleUp) {
    return static_cast<float>(group.ranksOn(node).size() - 1) * (scaleUp.solo + scaleUp.latency);
}

} // namespace

std::uint32_t TreeKernel::cellsFor(const Phase& phase, const Channel& channel, double cells) {
    const double affordable = cells / std::max(1.0, static_cast<double>(phase.connections.size()));
    return static_cast<std::uint32_t>(std::min<double>(channel.messages, std::max(affordable, minCells)));
}

bool TreeKernel::bundlesMessages(const Phase& phase, const PhaseTiming& timing) const {
    const Channel& channel = phase.channels.front();
    return std::ranges::any_of(timing.stalls, [&](const StallMap& map) {
        return thinsEvents(map) ||
               (map.drawCost() > 0 && cellsFor(phase, channel, cells_) < channel.messages);
    });
}

double TreeKernel::simulate(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw,
                            std::span<double> clock) {
    const double losses = drawEvents(phase, timing, draw);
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
            simulateChannel(phase, *channel, timing);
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

/// Cell 0 is the first message, and each later cell the last of an equal share of the others.
void TreeKernel::simulateChannel(const Phase& phase, const Channel& channel, const PhaseTiming& timing) {
    const Group& group = phase.groups[channel.group];
    const bool isHit = firstEvent_[channel.first + channel.count] > firstEvent_[channel.first];
    const std::size_t cells = isHit ? cellsFor(phase, channel, cells_) : std::min(channel.messages, 2U);
    const double inCell = cells > 1 ? (channel.messages - 1.0) / static_cast<double>(cells - 1) : 1;

    arrivals_.resize(group.nodeCount() * cells);
    for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
        const float local = localChain(group, node, timing.scaleUp);
        const float first = static_cast<float>(nodeReady_[node]) + (phase.reduces ? local : 0);
        const float pace = local > 0 ? timing.scaleUp.send * static_cast<float>(inCell) : 0;
        for (std::size_t cell = 0; cell < cells; ++cell) {
            arrivals_[node * cells + cell] = first + pace * static_cast<float>(cell);
        }
    }

    for (std::uint32_t index = channel.first; index < channel.first + channel.count; ++index) {
        throwIfStopped(stop_);
        const Connection& connection = phase.connections[index];
        const ConnectionTiming& own = timing.connections[index];
        const std::uint32_t from = nodeOfRank_[connection.from];
        const float* in = &arrivals_[from * cells];
        float* out = &arrivals_[nodeOfRank_[connection.to] * cells];
        delays_.assign(cells, 0);
        for (std::uint32_t at = firstEvent_[index]; at < firstEvent_[index + 1]; ++at) {
            const std::uint32_t message = sorted_[at].message;
            const auto cell = inCell == 1 ? message : static_cast<std::size_t>(std::ceil(message / inCell));
            delays_[std::min(cells - 1, cell)] += sorted_[at].time;
        }
        // While a tree fills, traffic up and down it does not yet meet.
        const bool passesNode = !phase.reduces && connection.from != connection.exit;
        const float fill = std::clamp(own.send / 2, own.solo, 1.5F * own.solo) + drift_[index];
        const float latency = own.latency + (passesNode ? localChain(group, from, timing.scaleUp) : 0);
        const float stay = (own.send + drift_[index]) * static_cast<float>(inCell);
        float sent = -std::numeric_limits<float>::infinity();
        for (std::size_t cell = 0; cell < cells; ++cell) {
            sent = std::max(sent + (stay + delays_[cell]), in[cell] + fill + delays_[cell]);
            out[cell] = std::max(out[cell], sent + latency);
        }
        nodeDone_[from] = std::max<double>(nodeDone_[from], sent);
    }

    for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
        nodeDone_[node] = std::max<double>(nodeDone_[node], arrivals_[(node + 1) * cells - 1] +
                                                                localChain(group, node, timing.scaleUp));
    }
}

} // namespace stallscope
