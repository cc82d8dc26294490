#include "core/trace/counters.h"

#include "core/base/cancellation.h"
#include "core/base/statistics.h"
#include "core/flow/link_meter.h"
#include "core/flow/loss_units.h"

#include <cmath>

namespace stallscope {
namespace {

double sentByNics(const Traffic& traffic, const Network& network) {
    const std::size_t channels = 2 * network.fabric().links().size();
    double bytes = 0;
    for (const Flow& flow : traffic.flows) {
        for (const Share& share : traffic.sharesOf(flow)) {
            bytes += share.channel < channels && network.hopOf(share.channel) == 0
                         ? flow.bytes * share.fraction
                         : 0;
        }
    }
    return bytes;
}

/// By stage, one pass.
std::vector<Seconds> passDurations(const JobPlan& plan, const JobTiming& timing) {
    const std::vector<double> plays = plan.playsPerStep();
    std::vector<Seconds> durations(plays.size());
    for (std::size_t pass = 0; pass < plan.passes.size(); ++pass) {
        const std::uint32_t stage = plan.passes[pass];
        durations[stage] += Seconds{timing.quiet.passTimes[pass] / plays[stage]};
    }
    // Early ranks send before the last one arrives, which does not make the phase any faster.
    for (std::size_t stage = 0; stage < plays.size(); ++stage) {
        durations[stage] = std::max(durations[stage], Seconds{timing.stages[stage].fluidTime});
    }
    return durations;
}

std::vector<PortReading> readPorts(const Traffic& traffic, const Network& network, ChannelTally& bytes,
                                   ChannelTally& flows) {
    tallyOnLinks(traffic, &Flow::bytes, network, bytes);
    tallyOnLinks(traffic, &Flow::weight, network, flows);
    std::vector<PortReading> ports;
    for (const ChannelId channel : bytes.touched()) {
        if (linkOf(channel) < network.fabric().links().size() && bytes[channel] > 0) {
            ports.push_back({channel, static_cast<float>(bytes[channel]),
                             static_cast<float>(bytes[channel] / network.capacities()[channel]),
                             static_cast<float>(flows[channel])});
        }
    }
    return ports;
}

std::vector<FlowRecord> recordFlows(const Traffic& traffic, const Network& network) {
    std::vector<FlowRecord> records;
    const Fabric& fabric = network.fabric();
    const auto isAt = [&](int hop) {
        return [&, hop](const Share& share) {
            return linkOf(share.channel) < fabric.links().size() && network.hopOf(share.channel) == hop;
        };
    };
    for (auto first = std::ranges::find_if(traffic.shares, isAt(0)); first != traffic.shares.end();) {
        const std::span path(first, std::find_if(first + 1, traffic.shares.end(), isAt(0)));
        const auto last = std::ranges::find_if(path, isAt(Network::lastHop));
        for (const Share& share : path.first(last == path.end() ? 0 : path.size())) {
            if (network.joinsSwitches(share.channel)) {
                records.push_back(
                    {share.channel, fabric.headOf(first->channel), fabric.tailOf(last->channel)});
            }
        }
        first += std::ssize(path);
    }
    return records;
}

void atLeast(float& time, double least) {
    time = std::max(time, static_cast<float>(least));
}

/// An all-to-all is not listed, so a rank takes as long as the busiest port of its NIC and its leaf's
/// uplinks.
void timeAllToAll(const ReplayedRun& run, std::uint32_t index, std::span<const PortReading> ports,
                  std::span<const float> hostDelays, RankPass& pass) {
    const Fabric& fabric = *run.experiment().fabric;
    std::vector<float> busiest(2 * fabric.vertices().size());
    const auto at = [&](VertexId lower, Direction direction) -> float& {
        return busiest[channelOf(lower, direction)];
    };
    for (const PortReading& port : ports) {
        atLeast(at(fabric.links()[linkOf(port.channel)].lower, directionOf(port.channel)), port.busy);
    }
    const Stage& stage = run.plan().stages[index];
    const double overhead = Seconds{run.experiment().scenario.transport.messageOverhead}.count();
    for (const Group& group : stage.groups) {
        for (const Rank rank : std::span(group.ranks).first(group.nodeCount() > 1 ? group.size() : 0)) {
            const GpuId holder = fabric.nicHolder(run.timing().gpus[rank]);
            const double delay = hostDelays[rank];
            for (const LinkId link : fabric.linksAt(holder)) {
                const VertexId leaf = fabric.links()[link].upper;
                atLeast(pass.send[rank],
                        overhead + std::max(at(holder, Direction::Up), at(leaf, Direction::Up)));
                atLeast(pass.receive[rank],
                        overhead + std::max(at(holder, Direction::Down), at(leaf, Direction::Down)));
            }
            atLeast(pass.send[rank], delay > 0 ? run.timing().stages[index].whole.send : 0);
            pass.inHost[rank] = static_cast<float>(overhead + delay);
        }
    }
}

/// A rank's connections send side by side, so its slowest counts.
RankPass timeRanks(const ReplayedRun& run, std::uint32_t index, std::span<const PortReading> ports,
                   std::span<const float> hostDelays) {
    const Stage& stage = run.plan().stages[index];
    const StageTiming& timing = run.timing().stages[index];
    const std::vector<float> zeros(run.plan().ranks);
    RankPass pass{zeros, zeros, std::vector<std::optional<float>>(zeros.size())};
    const double overhead = Seconds{run.experiment().scenario.transport.messageOverhead}.count();
    for (const Strand& strand : stage.strands) {
        const bool usesNvLink = stage.shape != StageShape::Exchange && stage.busiestScaleUpPort.count > 0;
        for (const Rank rank :
             usesNvLink ? std::span(stage.groups[strand.group].ranks) : std::span<const Rank>()) {
            atLeast(pass.send[rank], static_cast<double>(timing.scaleUp.send) * strand.messages);
            atLeast(pass.receive[rank], static_cast<double>(timing.scaleUp.send) * strand.messages);
        }
        for (std::uint32_t at = strand.first;
             stage.shape != StageShape::AllToAll && at < strand.first + strand.count; ++at) {
            const Connection& connection = stage.connections[at];
            const auto [sender, receiver] = run.endsOf(connection);
            const double time = static_cast<double>(timing.connections[at].send) * strand.messages;
            atLeast(pass.send[sender], time);
            atLeast(pass.receive[receiver], time);
            if (connection.crossesFabric()) {
                const double inHost = strand.messages * (overhead + hostDelays[connection.exit]);
                pass.inHost[sender] = std::max(pass.inHost[sender].value_or(0), static_cast<float>(inHost));
            }
        }
    }
    if (stage.shape == StageShape::AllToAll) {
        timeAllToAll(run, index, ports, hostDelays, pass);
    }
    return pass;
}

/// The share of its packets that any link damages at the scenario's loss rate.
double backgroundErrorRate(const Scenario& scenario) {
    // Loss that is given end to end is dealt onto a path over one tier of spines.
    constexpr int links = 4;
    const WireMessage message = onTheWire(scenario.transport.operationSize, scenario.transport);
    return chanceOfAny(chancePerTrial(scenario.loss).value,
                       lossTrials(message, links, scenario.loss.per) / message.packets / links);
}

} // namespace

StageCounters countStages(const ReplayedRun& run, const JobTiming& ideal, const std::stop_token& stop) {
    const JobPlan& plan = run.plan();
    const Network& network = run.setup().network();
    const std::vector<double> plays = plan.playsPerStep();
    const std::vector<Seconds> durations = passDurations(plan, run.timing());
    const std::vector<Seconds> idealDurations = passDurations(plan, ideal);
    std::vector<float> hostDelays = hostDelaysOf(run.timing().faults, run.timing().gpus.size());
    hostDelays.resize(run.timing().gpus.size());
    const bool recordsFlows =
        network.hashesFlows() &&
        std::ranges::count(network.capacities().first(2 * network.fabric().links().size()), 0) > 0;
    StageCounters counters;
    ChannelTally bytes;
    ChannelTally flows;
    for (std::uint32_t stage = 0; stage < plan.stages.size(); ++stage) {
        throwIfStopped(stop);
        const Traffic& traffic = run.timing().stages[stage].traffic;
        std::vector<PortReading> ports = readPorts(traffic, network, bytes, flows);
        const RankPass& pass = counters.ranks.emplace_back(timeRanks(run, stage, ports, hostDelays));
        const double once = sentByNics(ideal.stages[stage].traffic, network);
        counters.phases.push_back(
            {.passes = plays[stage],
             .duration = durations[stage],
             .idealDuration = idealDurations[stage],
             .resendFactor = once > 0 ? std::max(1.0, sentByNics(traffic, network) / once) : 1,
             .ports = std::move(ports),
             .isAllToAll = traffic.isSummed,
             .flowRecords = recordsFlows && !traffic.isSummed ? recordFlows(traffic, network)
                                                              : std::vector<FlowRecord>(),
             .send = pass.send,
             .inHost = pass.inHost});
    }
    return counters;
}

std::vector<LinkReading> countLinks(const ReplayedRun& run, std::span<const PhaseReading> phases,
                                    bool metFlap) {
    const Scenario& scenario = run.experiment().scenario;
    const Network& network = run.setup().network();
    const auto steps = static_cast<double>(scenario.jobs[run.job()].steps);
    const double packetBytes = scenario.transport.mtu.asDouble() + headerSize(scenario.transport).asDouble();
    std::vector<LinkReading> links(network.fabric().links().size());
    for (const PhaseReading& phase : phases) {
        for (const PortReading& port : phase.ports) {
            links[linkOf(port.channel)].packets += steps * phase.passes * std::ceil(port.bytes / packetBytes);
        }
    }
    const RandomKey key = run.key() / Purpose::Observation;
    const double hours = steps * run.record().jobs[run.job()].meanStep() / 3600;
    for (const PlacedFault& fault : run.setup().faults()) {
        const double flaps =
            RandomStream(key / Purpose::Faults / (fault.links.empty() ? 0 : fault.links.front()))
                .poisson(fault.spec.flapsPerHour * hours);
        for (const LinkId link :
             std::span(fault.links)
                 .first(fault.spec.kind == FaultKind::FlappingOptic ? fault.links.size() : 0)) {
            links[link].timesDown += links[link].packets > 0 ? std::max(flaps, metFlap ? 1.0 : 0.0) : 0;
        }
    }
    const double background = backgroundErrorRate(scenario);
    for (LinkId id = 0; id < links.size(); ++id) {
        LinkReading& link = links[id];
        link.link = id;
        link.isDown = network.capacityOf(id) == 0;
        const double errorRate = background + (1 - background) * network.lossOf(id);
        link.errors = link.packets > 0 && errorRate > 0
                          ? RandomStream(key / id).binomial(std::round(link.packets), errorRate)
                          : 0;
    }
    std::erase_if(links, [](const LinkReading& link) { return link.packets == 0 && !link.isDown; });
    return links;
}

std::vector<SharedPort> findSharedPorts(const ReplayedRun& run, std::span<const PhaseReading> phases) {
    const Experiment& experiment = run.experiment();
    if (experiment.jobs.size() == 1) {
        return {};
    }
    const Network& network = run.setup().network();
    std::vector<SharedPort> ports(2 * network.fabric().links().size());
    ChannelTally tally;
    const auto addOthers = [&](const Traffic& traffic, double Flow::*amount, double perSecond) {
        tallyOnLinks(traffic, amount, network, tally);
        for (const ChannelId channel : tally.touched()) {
            if (channel < ports.size() && tally[channel] > 0) {
                ports[channel].otherLoad += tally[channel] * perSecond / network.capacities()[channel];
            }
        }
    };
    for (std::size_t job = 0; job < experiment.jobs.size(); ++job) {
        const JobRun& other = run.record().jobs[job];
        const std::vector<double> plays = experiment.jobs[job].plan.playsPerStep();
        for (std::size_t stage = 0; job != run.job() && !other.steps.empty() && stage < plays.size();
             ++stage) {
            addOthers(run.setup().timings()[job].stages[stage].traffic, &Flow::bytes,
                      plays[stage] / other.meanStep());
        }
        addOthers(run.setup().meanLoads()[job].traffic, &Flow::maxRate, 1);
    }
    for (const PhaseReading& phase : phases) {
        for (const PortReading& port : phase.ports) {
            ports[port.channel].channel = port.channel;
            ports[port.channel].ownLoad += phase.passes * port.busy / run.record().jobs[run.job()].meanStep();
        }
    }
    std::erase_if(ports, [](const SharedPort& port) { return port.ownLoad == 0 || port.otherLoad == 0; });
    return ports;
}

} // namespace stallscope
