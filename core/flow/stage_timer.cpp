#include "core/flow/stage_timer.h"

#include "core/base/cancellation.h"
#include "core/flow/all_to_all_load.h"
#include "core/flow/recovery.h"

#include <algorithm>

namespace stallscope {
namespace {

constexpr std::uint32_t connectionsBetweenStops = 4096;

std::uint32_t shareCount(const Traffic& traffic) {
    return static_cast<std::uint32_t>(traffic.shares.size());
}

double overheadOf(const Scenario& scenario) {
    return Seconds{scenario.transport.messageOverhead}.count();
}

/// All NVLink traffic of a stage is one flow through the job's busiest port.
void addScaleUpFlow(const Stage& stage, const JobRoutes& routes, Traffic& traffic) {
    if (stage.busiestScaleUpPort.count > 0) {
        traffic.flows.push_back(
            {shareCount(traffic), 1, stage.busiestScaleUpPort.asDouble() * stage.strands.front().messages});
        traffic.shares.push_back({routes.network.scaleUpChannel(routes.job)});
    }
}

} // namespace

void StageTimer::time(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    const FabricSpec& fabric = routes.scenario.fabric;
    const auto scaleUpSend = static_cast<float>(overheadOf(routes.scenario) +
                                                (stage.busiestScaleUpPort / fabric.scaleUpRate).count());
    timing.scaleUp = {scaleUpSend, scaleUpSend, static_cast<float>(Seconds{fabric.scaleUpLatency}.count())};
    routeConnections(stage, routes, timing);
    measureRoutes(stage, routes, timing);
    switch (stage.shape) {
    case StageShape::Ring:
        addStrandFlows(stage, routes, timing);
        break;
    case StageShape::Exchange:
        addSingleFlows(stage, routes, timing);
        break;
    case StageShape::AllToAll:
        addAllToAllFlow(stage, routes, timing);
        break;
    }
    addScaleUpFlow(stage, routes, timing.traffic);
    playAlone(stage, routes, timing);
    addMishaps(stage, routes, timing);
}

void StageTimer::routeConnections(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    Traffic& traffic = timing.traffic;
    traffic.shares.clear();
    traffic.flows.clear();
    load_.reset(routes.network.capacities().size());
    messages_.clear();
    routes_.assign(stage.connections.size(), {});
    const bool isSample = stage.shape == StageShape::AllToAll;
    for (const Strand& strand : stage.strands) {
        messages_.push_back(onTheWire(strand.message, routes.scenario.transport));
        const std::uint32_t strandStart = shareCount(traffic);
        for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
            if (index % connectionsBetweenStops == 0) {
                throwIfStopped(stop_);
            }
            Route& route = routes_[index];
            route.firstShare = shareCount(traffic);
            if (stage.connections[index].crossesFabric()) {
                route.links = routes.route(stage.connections[index], traffic.shares);
                route.shareCount = shareCount(traffic) - route.firstShare;
            }
        }
        if (!isSample) {
            load_.add(std::span(traffic.shares).subspan(strandStart), messages_.back().bytes);
        }
    }
    if (isSample) {
        const LoadMethod method = chooseLoadMethod(stage, routes);
        timing.loadsAreSampled = method == LoadMethod::Counted && routes.network.hashesFlows();
        tallyAllToAll(stage, routes, method, load_, stop_);
    }
}

void StageTimer::measureRoutes(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    const std::span<const double> capacities = routes.network.capacities();
    const FabricSpec& fabric = routes.scenario.fabric;
    const double overhead = overheadOf(routes.scenario);
    queues_.reset(capacities.size());
    timing.connections.assign(stage.connections.size(), timing.scaleUp);
    for (std::size_t strandIndex = 0; strandIndex < stage.strands.size(); ++strandIndex) {
        const Strand& strand = stage.strands[strandIndex];
        const WireMessage& message = messages_[strandIndex];
        for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
            Route& route = routes_[index];
            ConnectionTiming& own = timing.connections[index];
            own.queue = index;
            if (route.links == 0) {
                continue;
            }
            ChannelId busiest = timing.traffic.shares[route.firstShare].channel;
            for (const Share& share :
                 std::span(timing.traffic.shares).subspan(route.firstShare, route.shareCount)) {
                const double perByte = 1 / capacities[share.channel];
                route.alone = std::max(route.alone, message.bytes * share.fraction * perByte);
                if (load_[share.channel] * perByte > route.crowded) {
                    route.crowded = load_[share.channel] * perByte;
                    busiest = share.channel;
                }
            }
            route.crowded = std::max(route.crowded, route.alone);
            if (queues_[busiest] == 0) {
                queues_.add(busiest, index + 1);
            }
            const int relays = stage.connections[index].relayHops();
            const double relayTime = relays > 0 ? (strand.message / fabric.scaleUpRate).count() : 0;
            own.queue = static_cast<std::uint32_t>(queues_[busiest]) - 1;
            own.solo = static_cast<float>(overhead + std::max(route.alone, relayTime));
            own.latency = static_cast<float>(
                (pathLatency(route.links, message, fabric) + relays * Seconds{fabric.scaleUpLatency})
                    .count());
        }
    }
}

void StageTimer::addStrandFlows(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    for (std::size_t strandIndex = 0; strandIndex < stage.strands.size(); ++strandIndex) {
        const Strand& strand = stage.strands[strandIndex];
        const Route& last = routes_[strand.first + strand.count - 1];
        const std::uint32_t firstShare = routes_[strand.first].firstShare;
        if (last.firstShare + last.shareCount == firstShare) {
            continue;
        }
        // A phase lasts at least as long as the slowest hop, and as the average hop with its latency.
        const double hops = stage.groups[strand.group].size();
        double slowest = timing.scaleUp.send;
        double lap = (hops - strand.count) * (timing.scaleUp.send + timing.scaleUp.latency);
        for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
            const ConnectionTiming& own = timing.connections[index];
            slowest = std::max<double>(slowest, own.solo);
            lap += own.solo + own.latency;
            routes_[index].flow = static_cast<std::uint32_t>(timing.traffic.flows.size());
        }
        const double bytes = messages_[strandIndex].bytes;
        timing.traffic.flows.push_back({firstShare, last.firstShare + last.shareCount - firstShare,
                                        bytes * strand.messages, static_cast<double>(routes.queuePairs()),
                                        bytes / std::max(slowest, lap / hops)});
    }
}

void StageTimer::addSingleFlows(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    for (std::size_t strandIndex = 0; strandIndex < stage.strands.size(); ++strandIndex) {
        const Strand& strand = stage.strands[strandIndex];
        for (Route& route : std::span(routes_).subspan(strand.first, strand.count)) {
            if (route.links > 0) {
                route.flow = static_cast<std::uint32_t>(timing.traffic.flows.size());
                timing.traffic.flows.push_back({route.firstShare, route.shareCount,
                                                messages_[strandIndex].bytes,
                                                static_cast<double>(routes.queuePairs())});
            }
        }
    }
}

void StageTimer::addAllToAllFlow(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    Traffic& traffic = timing.traffic;
    const double bytes = messages_.front().bytes;
    traffic.shares.clear();
    for (const ChannelId channel : load_.touched()) {
        if (load_[channel] > 1e-6 * bytes) {
            traffic.shares.push_back({channel, static_cast<float>(load_[channel] / bytes)});
        }
    }
    if (!traffic.shares.empty()) {
        traffic.flows.push_back({0, shareCount(traffic), bytes, static_cast<double>(routes.queuePairs())});
    }
    // With relays, a late rank's messages leave through all NICs of its node.
    const Group& group = stage.groups.front();
    const double nics = routes.layout.relays() ? static_cast<double>(group.ranksOn(0).size()) : 1;
    const double ownBytes = bytes * stage.fabricMessages(stage.strands.front()) / group.size();
    const double ownTime = ownBytes / (nics * routes.scenario.fabric.linkRate.bytesPerSecond());
    timing.whole = timing.scaleUp;
    timing.whole.solo =
        std::max(timing.scaleUp.send, static_cast<float>(overheadOf(routes.scenario) + ownTime));
    timing.whole.latency = stage.connections.empty() ? timing.scaleUp.latency : 0;
    for (const ConnectionTiming& sample : timing.connections) {
        timing.whole.latency = std::max(timing.whole.latency, sample.latency);
    }
}

void StageTimer::playAlone(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    durations_.resize(timing.traffic.flows.size());
    fluid_.reset(routes.network.capacities());
    fluid_.start(timing.traffic, {.durations = durations_});
    fluid_.advance();
    timing.fluidTime = fluid_.now();

    const double overhead = overheadOf(routes.scenario);
    timing.whole.send = static_cast<float>(overhead + timing.fluidTime);
    for (const Strand& strand : stage.strands) {
        for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
            const Route& route = routes_[index];
            if (route.links == 0) {
                continue;
            }
            // A connection that is not its flow's slowest sends in bursts, at its share of its own busiest
            // link.
            double onWire = route.flow == noId ? route.crowded : durations_[route.flow] / strand.messages;
            if (stage.shape != StageShape::Exchange) {
                onWire = std::min(onWire, route.crowded);
            }
            ConnectionTiming& own = timing.connections[index];
            const float relayed = stage.connections[index].relayHops() > 0 ? timing.scaleUp.send : 0;
            own.send = std::max({static_cast<float>(overhead + onWire), own.solo, relayed});
        }
    }
}

void StageTimer::addMishaps(const Stage& stage, const JobRoutes& routes, StageTiming& timing) const {
    for (MishapMap& map : timing.mishaps) {
        map.reset(routes.scenario.transport.retries);
    }
    timing.operations = 0;
    timing.lossTrials = 0;
    for (std::size_t strandIndex = 0; strandIndex < stage.strands.size(); ++strandIndex) {
        const Strand& strand = stage.strands[strandIndex];
        const bool isSample = stage.shape == StageShape::AllToAll;
        const auto pairs = static_cast<std::int64_t>(isSample ? stage.fabricMessages(strand) : 0);
        for (std::uint32_t at = 0; at < strand.count; ++at) {
            const Route& route = routes_[strand.first + at];
            // Whole pairs, dealt evenly to the sampled connections.
            const std::int64_t dealt = pairs * (at + 1) / strand.count - pairs * at / strand.count;
            const double messages = isSample ? static_cast<double>(dealt) : strand.messages;
            if (route.links == 0) {
                continue;
            }
            const Exposure exposure{messages_[strandIndex], route.links, Seconds{route.alone}};
            const ByMishap<Setback> setbacks = setbacksOf(exposure, routes.scenario);
            for (std::size_t kind = 0; kind < mishapKinds; ++kind) {
                timing.mishaps[kind].add(strand.first + at, messages, setbacks[kind]);
            }
            timing.operations += messages * exposure.message.operations;
            timing.lossTrials += messages * lossTrials(exposure, routes.scenario);
        }
    }
}

} // namespace stallscope
