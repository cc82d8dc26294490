#include "core/flow/stage_timer.h"

#include "core/base/cancellation.h"
#include "core/flow/stage_losses.h"

namespace stallscope {
namespace {

using Route = StageRoutes::Route;

std::uint32_t shareCount(const Traffic& traffic) {
    return static_cast<std::uint32_t>(traffic.shares.size());
}

std::uint32_t flowCount(const Traffic& traffic) {
    return static_cast<std::uint32_t>(traffic.flows.size());
}

/// All NVLink traffic of a stage is one flow through the job's busiest port.
void addScaleUpFlow(const Stage& stage, const JobRoutes& routes, Traffic& traffic) {
    if (stage.busiestScaleUpPort.count > 0) {
        traffic.flows.push_back(
            {shareCount(traffic), 1, stage.busiestScaleUpPort.asDouble() * stage.strands.front().messages});
        traffic.shares.push_back({routes.network.scaleUpChannel(routes.job)});
    }
}

void findFanIn(const ChannelTally& load, Traffic& traffic) {
    traffic.messageBytes = 0;
    double smallest = std::numeric_limits<double>::infinity();
    for (const Flow& flow : traffic.flows) {
        traffic.messageBytes = std::max(traffic.messageBytes, flow.messageBytes);
        smallest = std::min(smallest, flow.messageBytes);
    }
    traffic.fanIn = 0;
    for (const ChannelId channel : load.touched()) {
        traffic.fanIn = std::max(traffic.fanIn, load[channel]);
    }
    traffic.fanIn = traffic.fanIn > 0 ? traffic.fanIn / smallest : 0;
}

} // namespace

void StageTimer::time(const Stage& stage, const JobRoutes& routes, bool withLosses, StageTiming& timing) {
    const Scenario& scenario = routes.scenario;
    const auto scaleUpSend = static_cast<float>(
        (Seconds{scenario.transport.messageOverhead} + stage.busiestScaleUpPort / scenario.fabric.scaleUpRate)
            .count());
    timing.scaleUp = {scaleUpSend, scaleUpSend,
                      static_cast<float>(Seconds{scenario.fabric.scaleUpLatency}.count())};

    if (stage.shape == StageShape::Pipeline) {
        // Its strands are out of step, so one's overhead passes while the others use the port.
        const Bytes message = std::ranges::max(stage.strands, {}, &Strand::message).message;
        timing.scaleUp.solo = static_cast<float>(
            (scenario.transport.messageOverhead + message / scenario.fabric.scaleUpRate) / Seconds{1});
        timing.scaleUp.send =
            std::max(timing.scaleUp.solo,
                     static_cast<float>((stage.busiestScaleUpPort / scenario.fabric.scaleUpRate).count()));
    }
    routes_.find(stage, routes, timing.traffic.shares, stop_);
    timing.loadsAreSampled = routes_.loadsAreSampled();
    timeConnections(stage, routes, timing);
    throwIfStopped(stop_);
    timing.traffic.flows.clear();
    timing.traffic.flows.reserve(1 + (stage.shape == StageShape::Exchange ? stage.connections.size() : 0));
    timing.traffic.leastTime = 0;
    timing.roundTime = 0;
    timing.traffic.isSummed = stage.shape == StageShape::AllToAll;
    timing.flowOf.assign(stage.connections.size(), noId);
    switch (stage.shape) {
    case StageShape::Ring:
    case StageShape::Pipeline:
        addStrandFlows(stage, routes, timing);
        break;
    case StageShape::Exchange:
        addSingleFlows(stage, routes, timing);
        break;
    case StageShape::AllToAll:
        addAllToAllFlow(stage, routes, timing);
        break;
    }
    findFanIn(routes_.load(), timing.traffic);
    addScaleUpFlow(stage, routes, timing.traffic);
    playAlone(routes, timing);
    shareOutTime(stage, timing);
    if (routes.congestion && stage.shape != StageShape::AllToAll) {
        addStragglers(stage, routes, timing);
    }
    clearLosses(scenario, timing);
    if (withLosses) {
        throwIfStopped(stop_);
        addLosses(stage, routes, routes_, timing);
    }
}

void StageTimer::timeConnections(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    const FabricSpec& fabric = routes.scenario.fabric;
    queues_.reset(routes.network.capacities().size());
    timing.connections.assign(stage.connections.size(), timing.scaleUp);
    for (std::size_t strandIndex = 0; strandIndex < stage.strands.size(); ++strandIndex) {
        const Strand& strand = stage.strands[strandIndex];
        const double relayTime = (strand.message / fabric.scaleUpRate).count();
        // Neighbours' paths are mostly as long.
        std::pair<int, Seconds> lastPath;
        for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
            const Route& route = routes_[index];
            ConnectionTiming& own = timing.connections[index];
            own.queue = index;
            if (route.links == 0) {
                continue;
            }
            if (queues_[route.busiest] == 0) {
                queues_.add(route.busiest, index + 1);
            }
            const int relays = stage.connections[index].relayHops();
            if (route.links != lastPath.first) {
                lastPath = {route.links, pathLatency(route.links, routes_.messageOf(strandIndex), fabric)};
            }
            const Seconds latency = lastPath.second + relays * Seconds{fabric.scaleUpLatency};
            own.queue = static_cast<std::uint32_t>(queues_[route.busiest]) - 1;
            own.solo = static_cast<float>(route.overhead + std::max(route.alone, relays > 0 ? relayTime : 0));
            own.latency = static_cast<float>(latency.count() + route.grantTime);
        }
    }
}

void StageTimer::addStrandFlows(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    for (std::size_t strandIndex = 0; strandIndex < stage.strands.size(); ++strandIndex) {
        const Strand& strand = stage.strands[strandIndex];
        if (strand.count == 0 || routes_[strand.first].links == 0) {
            continue;
        }
        // A phase lasts at least as long as the slowest hop, and in a ring as the average hop with its
        // latency.
        const double hops = stage.groups[strand.group].size();
        double slowest = timing.scaleUp.send;
        double sending = 0;
        double besides = (hops - strand.count) * (timing.scaleUp.send + timing.scaleUp.latency);
        for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
            const ConnectionTiming& own = timing.connections[index];
            slowest = std::max<double>(slowest, own.solo);
            sending += own.solo;
            besides += own.latency;
            timing.flowOf[index] = flowCount(timing.traffic);
        }
        const auto phaseFor = [&](double slowestHop, double allHops) {
            return stage.shape == StageShape::Ring ? std::max(slowestHop, (allHops + besides) / hops)
                                                   : slowestHop;
        };
        const double phase = phaseFor(slowest, sending);
        const double bytes = routes_.messageOf(strandIndex).bytes;
        const Scenario& scenario = routes.scenario;
        const double sound = Seconds{scenario.transport.messageOverhead}.count() +
                             bytes / scenario.fabric.nicRate().bytesPerSecond();
        timing.traffic.leastTime = std::max(
            timing.traffic.leastTime,
            strand.messages * phaseFor(std::max<double>(sound, timing.scaleUp.send), sound * strand.count));
        const std::uint32_t firstShare = routes_[strand.first].firstShare;
        const Route& last = routes_[strand.first + strand.count - 1];
        timing.traffic.flows.push_back({firstShare, last.firstShare + last.shareCount - firstShare,
                                        bytes * strand.messages, static_cast<double>(routes.queuePairs()),
                                        bytes / phase, bytes});
    }
}

void StageTimer::addSingleFlows(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    for (std::size_t strandIndex = 0; strandIndex < stage.strands.size(); ++strandIndex) {
        const Strand& strand = stage.strands[strandIndex];
        const double bytes = routes_.messageOf(strandIndex).bytes;
        for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
            if (const Route& route = routes_[index]; route.links > 0) {
                timing.flowOf[index] = flowCount(timing.traffic);
                timing.traffic.flows.push_back({.firstShare = route.firstShare,
                                                .shareCount = route.shareCount,
                                                .bytes = bytes,
                                                .weight = static_cast<double>(routes.queuePairs()),
                                                .messageBytes = bytes});
            }
        }
    }
}

void StageTimer::addAllToAllFlow(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    Traffic& traffic = timing.traffic;
    const ChannelTally& load = routes_.load();
    const double bytes = routes_.messageOf(0).bytes;
    traffic.shares.clear();
    for (const ChannelId channel : load.touched()) {
        if (load[channel] > 1e-6 * bytes && routes.network.capacities()[channel] > 0) {
            traffic.shares.push_back({channel, static_cast<float>(load[channel] / bytes)});
        }
    }
    if (!traffic.shares.empty()) {
        traffic.flows.push_back({.shareCount = shareCount(traffic),
                                 .bytes = bytes,
                                 .weight = static_cast<double>(routes.queuePairs()),
                                 .messageBytes = bytes});
    }

    // With relays, a late rank's messages leave through all NICs of its node.
    const FabricSpec& fabric = routes.scenario.fabric;
    const Group& group = stage.groups.front();
    const double nics =
        routes.layout.relays()
            ? std::min<double>(static_cast<double>(group.ranksOn(0).size()), routes.layout.railCount())
            : 1;
    const double ownBytes = bytes * stage.fabricMessages(stage.strands.front()) / group.size();
    const double ownTime = ownBytes / (nics * fabric.nicRate().bytesPerSecond());

    // `send` holds the overhead until the fluid's time is known. Every rank sends, so any delayed host
    // counts.
    timing.whole = timing.scaleUp;
    timing.whole.send = static_cast<float>(Seconds{routes.scenario.transport.messageOverhead}.count());
    if (!stage.connections.empty()) {
        timing.whole.send += routes.hostDelays.empty() ? 0 : std::ranges::max(routes.hostDelays);
        timing.whole.latency = std::ranges::max(timing.connections, {}, &ConnectionTiming::latency).latency;
    }
    timing.whole.solo = std::max(timing.scaleUp.send, timing.whole.send + static_cast<float>(ownTime));
}

void StageTimer::playAlone(const JobRoutes& routes, StageTiming& timing) {
    durations_.resize(timing.traffic.flows.size());
    fluid_.reset(routes.network.capacities(), routes.congestion);
    fluid_.start(timing.traffic, {.durations = durations_});
    fluid_.advance();
    timing.fluidTime = fluid_.now();
    timing.whole.send += timing.traffic.isSummed ? static_cast<float>(timing.fluidTime) : 0;
    timing.queueMarks = routes.congestion ? routes.congestion->takeMarks() : QueueMarks();
}

/// Of the connections that wait at one queue in a switch, the first stands for the unluckiest.
void StageTimer::addStragglers(const Stage& stage, const JobRoutes& routes, StageTiming& timing) {
    for (std::size_t strandIndex = 0; strandIndex < stage.strands.size(); ++strandIndex) {
        const Strand& strand = stage.strands[strandIndex];
        const double bytes = routes_.messageOf(strandIndex).bytes * strand.messages / routes.queuePairs() /
                             routes.scenario.fabric.planes;
        if (bytes <= routes.congestion->rules().settlingBytes) {
            continue;
        }
        for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
            ConnectionTiming& own = timing.connections[index];
            const Route& route = routes_[index];
            if (route.links == 0 || own.queue != index) {
                continue;
            }
            const ChannelId out = timing.traffic.shares[route.firstShare].channel;
            const double atNic = routes_.load()[out] / routes.network.capacities()[out];
            const double senders = std::min<double>(route.crowded, own.send) / std::max(atNic, route.alone);
            own.send +=
                static_cast<float>(routes.congestion->rules().stragglerTime(
                                       senders, bytes, static_cast<double>(own.send) * strand.messages) /
                                   strand.messages);
        }
    }
}

void StageTimer::shareOutTime(const Stage& stage, StageTiming& timing) {
    for (const Strand& strand : stage.strands) {
        // A connection that is not its flow's slowest sends in bursts, at its share of its own busiest link.
        // Pauses and drops can make a flow slower than any link's share explains.
        double stretch = 1;
        if (stage.shape != StageShape::Exchange && strand.count > 0 && timing.flowOf[strand.first] != noId) {
            const Flow& flow = timing.traffic.flows[timing.flowOf[strand.first]];
            double explained = flow.messageBytes / flow.maxRate;
            for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
                explained = std::max(explained, routes_[index].crowded);
            }
            stretch = std::max(1.0, durations_[timing.flowOf[strand.first]] / strand.messages / explained);
        }
        for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
            const Route& route = routes_[index];
            if (route.links == 0) {
                continue;
            }
            double onWire = timing.flowOf[index] == noId ? route.crowded
                                                         : durations_[timing.flowOf[index]] / strand.messages;
            // Between one message and the next, the link works off its queue or serves the others.
            const bool hidesOverhead = strand.messages > 1 && stage.shape != StageShape::AllToAll;
            if (stage.shape != StageShape::Exchange) {
                onWire = std::min(onWire, route.crowded * stretch);
            }
            ConnectionTiming& own = timing.connections[index];
            const float relayed = stage.connections[index].relayHops() > 0 ? timing.scaleUp.send : 0;
            own.send =
                std::max({static_cast<float>((hidesOverhead ? route.rewinding : route.overhead) + onWire),
                          own.solo, relayed});
        }
    }
}

} // namespace stallscope
