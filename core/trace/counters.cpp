#include "core/trace/counters.h"

#include "core/base/cancellation.h"
#include "core/base/statistics.h"
#include "core/flow/link_meter.h"
#include "core/transport/loss_units.h"

#include <cmath>

namespace stallscope {
namespace {

double sentByNics(const Traffic& traffic, const Network& network) {
    const std::size_t ports = 2 * network.fabric().links().size();
    double bytes = 0;
    for (const Flow& flow : traffic.flows) {
        for (const Share& share : traffic.sharesOf(flow)) {
            bytes += share.port < ports && network.hopOf(share.port) == 0 ? flow.bytes * share.fraction : 0;
        }
    }
    return bytes;
}

/// By phase, for one execution.
std::vector<Seconds> phaseDurations(const JobPlan& plan, const JobTiming& timing) {
    const std::vector<double> executions = plan.executionsPerStep();
    std::vector<Seconds> durations(executions.size());
    for (std::size_t execution = 0; execution < plan.phaseOrder.size(); ++execution) {
        const std::uint32_t phase = plan.phaseOrder[execution];
        durations[phase] += Seconds{timing.noiseFree.outcome.phaseTimes[execution] / executions[phase]};
    }
    // Early ranks send before the last one arrives, which does not make the phase any faster.
    for (std::size_t phase = 0; phase < executions.size(); ++phase) {
        durations[phase] = std::max(durations[phase], Seconds{timing.rates.phases[phase].fluidTime});
    }
    return durations;
}

std::vector<PortReading> readPorts(const Traffic& traffic, const Network& network, PortTally& bytes,
                                   PortTally& flows) {
    tallyOnLinks(traffic, &Flow::bytes, network, bytes);
    tallyOnLinks(traffic, &Flow::weight, network, flows);
    std::vector<PortReading> ports;
    for (const PortId port : bytes.touched()) {
        if (linkOf(port) < network.fabric().links().size() && bytes[port] > 0) {
            ports.push_back({port, static_cast<float>(bytes[port]),
                             static_cast<float>(bytes[port] / network.capacities()[port]),
                             static_cast<float>(flows[port])});
        }
    }
    return ports;
}

std::vector<FlowRecord> recordFlows(const Traffic& traffic, const Network& network) {
    std::vector<FlowRecord> records;
    const Fabric& fabric = network.fabric();
    const auto isAt = [&](int hop) {
        return [&, hop](const Share& share) {
            return linkOf(share.port) < fabric.links().size() && network.hopOf(share.port) == hop;
        };
    };
    for (auto first = std::ranges::find_if(traffic.shares, isAt(0)); first != traffic.shares.end();) {
        const std::span path(first, std::find_if(first + 1, traffic.shares.end(), isAt(0)));
        const auto last = std::ranges::find_if(path, isAt(Network::lastHop));
        for (const Share& share : path.first(last == path.end() ? 0 : path.size())) {
            if (network.joinsSwitches(share.port)) {
                records.push_back({share.port, fabric.headOf(first->port), fabric.tailOf(last->port)});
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
                  std::span<const float> hostDelays, RankPhaseTimes& execution) {
    const Fabric& fabric = *run.experiment().fabric;
    std::vector<float> busiest(2 * fabric.vertices().size());
    const auto at = [&](VertexId lower, Direction direction) -> float& {
        return busiest[portOf(lower, direction)];
    };
    for (const PortReading& port : ports) {
        atLeast(at(fabric.links()[linkOf(port.id)].lower, directionOf(port.id)), port.busy);
    }
    const Phase& phase = run.plan().phases[index];
    const double overhead = Seconds{run.experiment().scenario.transport.messageOverhead}.count();
    for (const Group& group : phase.groups) {
        for (const Rank rank : std::span(group.ranks).first(group.nodeCount() > 1 ? group.size() : 0)) {
            const GpuId owner = fabric.nicOwner(run.timing().rates.gpus[rank]);
            const double delay = hostDelays[rank];
            for (const LinkId link : fabric.linksAt(owner)) {
                const VertexId leaf = fabric.links()[link].upper;
                atLeast(execution.send[rank],
                        overhead + std::max(at(owner, Direction::Up), at(leaf, Direction::Up)));
                atLeast(execution.receive[rank],
                        overhead + std::max(at(owner, Direction::Down), at(leaf, Direction::Down)));
            }
            atLeast(execution.send[rank], delay > 0 ? run.timing().rates.phases[index].whole.send : 0);
            execution.inHost[rank] = static_cast<float>(overhead + delay);
        }
    }
}

/// A rank's connections send side by side, so its slowest counts.
RankPhaseTimes timeRanks(const ReplayedRun& run, std::uint32_t index, std::span<const PortReading> ports,
                         std::span<const float> hostDelays) {
    const Phase& phase = run.plan().phases[index];
    const PhaseTiming& timing = run.timing().rates.phases[index];
    const std::vector<float> zeros(run.plan().ranks);
    RankPhaseTimes execution{zeros, zeros, std::vector<std::optional<float>>(zeros.size())};
    const double overhead = Seconds{run.experiment().scenario.transport.messageOverhead}.count();
    for (const Channel& channel : phase.channels) {
        const bool usesNvLink = phase.shape != PhaseShape::Exchange && phase.busiestScaleUpPort.count > 0;
        for (const Rank rank :
             usesNvLink ? std::span(phase.groups[channel.group].ranks) : std::span<const Rank>()) {
            atLeast(execution.send[rank], static_cast<double>(timing.scaleUp.send) * channel.messages);
            atLeast(execution.receive[rank], static_cast<double>(timing.scaleUp.send) * channel.messages);
        }
        for (std::uint32_t at = channel.first;
             phase.shape != PhaseShape::AllToAll && at < channel.first + channel.count; ++at) {
            const Connection& connection = phase.connections[at];
            const auto [sender, receiver] = run.endsOf(connection);
            const double time = static_cast<double>(timing.connections[at].send) * channel.messages;
            atLeast(execution.send[sender], time);
            atLeast(execution.receive[receiver], time);
            if (connection.crossesFabric()) {
                const double inHost = channel.messages * (overhead + hostDelays[connection.exit]);
                execution.inHost[sender] =
                    std::max(execution.inHost[sender].value_or(0), static_cast<float>(inHost));
            }
        }
    }
    if (phase.shape == PhaseShape::AllToAll) {
        timeAllToAll(run, index, ports, hostDelays, execution);
    }
    return execution;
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

PhaseCounters countPhases(const ReplayedRun& run, const JobTiming& ideal, const std::stop_token& stop) {
    const JobPlan& plan = run.plan();
    const Network& network = run.setup().network();
    const std::vector<double> executions = plan.executionsPerStep();
    const std::vector<Seconds> durations = phaseDurations(plan, run.timing());
    const std::vector<Seconds> idealDurations = phaseDurations(plan, ideal);
    std::vector<float> hostDelays = hostDelaysOf(run.timing().rates.faults, run.timing().rates.gpus.size());
    hostDelays.resize(run.timing().rates.gpus.size());
    const bool recordsFlows =
        network.hashesFlows() &&
        std::ranges::count(network.capacities().first(2 * network.fabric().links().size()), 0) > 0;
    PhaseCounters counters;
    PortTally bytes;
    PortTally flows;
    for (std::uint32_t phase = 0; phase < plan.phases.size(); ++phase) {
        throwIfStopped(stop);
        const Traffic& traffic = run.timing().rates.phases[phase].traffic;
        std::vector<PortReading> ports = readPorts(traffic, network, bytes, flows);
        const RankPhaseTimes& execution =
            counters.ranks.emplace_back(timeRanks(run, phase, ports, hostDelays));
        const double once = sentByNics(ideal.rates.phases[phase].traffic, network);
        counters.phases.push_back(
            {.executions = executions[phase],
             .duration = durations[phase],
             .idealDuration = idealDurations[phase],
             .resendFactor = once > 0 ? std::max(1.0, sentByNics(traffic, network) / once) : 1,
             .ports = std::move(ports),
             .isAllToAll = traffic.isSummed,
             .flowRecords = recordsFlows && !traffic.isSummed ? recordFlows(traffic, network)
                                                              : std::vector<FlowRecord>(),
             .send = execution.send,
             .inHost = execution.inHost});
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
            links[linkOf(port.id)].packets += steps * phase.executions * std::ceil(port.bytes / packetBytes);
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
    PortTally tally;
    const auto addOthers = [&](const Traffic& traffic, double Flow::*amount, double perSecond) {
        tallyOnLinks(traffic, amount, network, tally);
        for (const PortId portId : tally.touched()) {
            if (portId < ports.size() && tally[portId] > 0) {
                ports[portId].otherLoad += tally[portId] * perSecond / network.capacities()[portId];
            }
        }
    };
    for (std::size_t job = 0; job < experiment.jobs.size(); ++job) {
        const JobRun& other = run.record().jobs[job];
        const std::vector<double> executions = experiment.jobs[job].plan.executionsPerStep();
        for (std::size_t phase = 0; job != run.job() && !other.steps.empty() && phase < executions.size();
             ++phase) {
            addOthers(run.setup().timings()[job].rates.phases[phase].traffic, &Flow::bytes,
                      executions[phase] / other.meanStep());
        }
        addOthers(run.setup().meanLoads()[job].traffic, &Flow::maxRate, 1);
    }
    for (const PhaseReading& phase : phases) {
        for (const PortReading& port : phase.ports) {
            ports[port.id].id = port.id;
            ports[port.id].ownLoad += phase.executions * port.busy / run.record().jobs[run.job()].meanStep();
        }
    }
    std::erase_if(ports, [](const SharedPort& port) { return port.ownLoad == 0 || port.otherLoad == 0; });
    return ports;
}

} // namespace stallscope
