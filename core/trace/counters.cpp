#include "core/trace/counters.h"

#include "core/base/cancellation.h"
#include "core/base/statistics.h"
#include "core/flow/link_meter.h"
#include "core/transport/loss_units.h"

#include <cmath>
#include <set>

namespace stallscope {
namespace {

/// A queue counts as standing from this many packets on. An M/M/1 queue at load ρ holds as many for ρ⁸ of the
/// time.
constexpr int standingQueue = 8;

/// The share of its packets that any link damages at the scenario's loss rate.
double backgroundErrorRate(const Scenario& scenario) {
    // Loss that is given end to end is dealt onto a path over one tier of spines.
    constexpr int links = 4;
    const WireMessage message = onTheWire(scenario.transport.operationSize, scenario.transport);
    const LossTrials trials(scenario);
    return chanceOfAny(trials.chance().value, trials.in(message, links) / message.packets / links);
}

/// Seconds.
double lengthOfRun(const ReplayedRun& run) {
    return static_cast<double>(run.experiment().scenario.jobs[run.job()].steps) *
           run.record().jobs[run.job()].meanStep();
}

/// Marks the steps that share a poll with a flap: one that holds up a step, or one of those that come at
/// `idleRate` a second and meet no traffic.
void markPolls(std::span<TimedStep> steps, const std::vector<bool>& flapped, double meanStep, double idleRate,
               RandomKey key) {
    const auto pollAt = [&](double time) { return std::floor(time / pollInterval.count() + key.uniform()); };
    // By step, its first and last poll.
    std::vector<std::pair<double, double>> polls;
    std::set<double> withFlap;
    double start = 0;
    for (std::size_t step = 0; step < steps.size(); ++step) {
        const bool follows = step == 0 || steps[step].number == steps[step - 1].number + 1;
        start = follows ? start : std::max(start, static_cast<double>(steps[step].number) * meanStep);
        polls.emplace_back(pollAt(start), pollAt(start + steps[step].duration.count()));
        if (flapped[step]) {
            withFlap.insert(polls.back().first);
        }
        start += steps[step].duration.count();
    }
    for (std::size_t step = 0; step < steps.size(); ++step) {
        const auto [first, last] = polls[step];
        const double idleChance = -std::expm1(-idleRate * (last - first + 1) * pollInterval.count());
        steps[step].linkWentDown = withFlap.lower_bound(first) != withFlap.upper_bound(last) ||
                                   (key / static_cast<std::uint64_t>(first)).uniform() < idleChance;
    }
}

} // namespace

PolledPort& Counters::polled(PortId port) {
    return seen_.links[linkOf(port)].ports.at(static_cast<std::size_t>(directionOf(port)));
}

void Counters::addTraffic(const ReplayedRun& run, double share, const std::stop_token& stop) {
    const Experiment& experiment = run.experiment();
    const Network& network = run.setup().network();
    seen_.links.resize(network.fabric().links().size());
    const double length = lengthOfRun(run);
    for (std::size_t job = 0; job < experiment.jobs.size(); ++job) {
        const JobRun& record = run.record().jobs[job];
        const std::vector<double> executions = experiment.jobs[job].plan.executionsPerStep();
        auto steps = static_cast<double>(experiment.scenario.jobs[job].steps);
        steps =
            job == run.job() || record.meanStep() <= 0 ? steps : std::min(steps, length / record.meanStep());
        for (std::size_t phase = 0; !record.steps.empty() && phase < executions.size(); ++phase) {
            throwIfStopped(stop);
            addPhase(run.setup().timings()[job].rates.phases[phase], network,
                     share * steps * executions[phase]);
            if (job == run.job()) {
                addRecoveries(run, phase, share * steps * executions[phase]);
            }
        }
        tallyOnLinks(run.setup().meanLoads()[job].traffic, &Flow::maxRate, network, bytes_);
        for (const PortId port : bytes_.touched()) {
            if (linkOf(port) < seen_.links.size()) {
                polled(port).bytes += share * length * std::min(bytes_[port], network.capacities()[port]);
            }
        }
    }
}

/// The port that holds the phase back is at full load, and the others at their share of that.
void Counters::addPhase(const PhaseTiming& phase, const Network& network, double executions) {
    tallyOnLinks(phase.traffic, &Flow::bytes, network, bytes_);
    const auto busyOf = [&](PortId port) {
        return bytes_[port] > 0 ? bytes_[port] / network.capacities()[port] : 0;
    };
    double longest = phase.traffic.minTime;
    for (const PortId port : bytes_.touched()) {
        longest = std::max(longest, busyOf(port));
    }
    for (const PortId port : bytes_.touched()) {
        if (linkOf(port) < seen_.links.size() && bytes_[port] > 0) {
            polled(port).bytes += executions * bytes_[port];
            const bool isAtSwitch = network.fabric().tailOf(port) >= network.fabric().gpuCount();
            polled(port).backlog +=
                isAtSwitch ? executions * longest * std::pow(busyOf(port) / longest, standingQueue) : 0;
        }
    }
    for (const auto& [port, mark] : phase.queues.marks) {
        for (const LinkId link : network.linksOf(linkOf(port))) {
            seen_.links[link].wasPaused = seen_.links[link].wasPaused || mark.paused;
            seen_.links[link].dropped = std::max(seen_.links[link].dropped, mark.dropped);
        }
    }
}

void Counters::addRecoveries(const ReplayedRun& run, std::size_t phase, double executions) {
    const Phase& planned = run.plan().phases[phase];
    // The pairs of an all-to-all are not listed, so its ranks share their losses alike.
    const bool isListed = planned.shape != PhaseShape::AllToAll;
    for (std::size_t kind = 0; kind < lossKinds; ++kind) {
        const std::size_t way = kind == indexOf(StallKind::QuickRecovery) ? 0 : 1;
        std::vector<double>& counts = seen_.recoveries.at(way).counts;
        counts.resize(run.plan().ranks);
        const StallMap& map = run.timing().rates.phases[phase].stalls.at(kind);
        for (const StallSite& site : map.sites()) {
            const double count = executions * site.messages * site.lossModel.meanCount();
            recoveryCosts_.at(way).first += count;
            recoveryCosts_.at(way).second += count * site.lossModel.cost;
            if (isListed) {
                counts[run.endsOf(planned.connections[site.connection]).first] += count;
            }
        }
        for (double& count : std::span(counts).first(isListed ? 0 : counts.size())) {
            count += executions * map.meanCount() / run.plan().ranks;
        }
    }
}

void Counters::drawErrors(const ReplayedRun& run) {
    constexpr double healthyRange = 100;
    const Scenario& scenario = run.experiment().scenario;
    const Network& network = run.setup().network();
    const double packetBytes = scenario.transport.mtu.asDouble() + headerSize(scenario.transport).asDouble();
    const double background = backgroundErrorRate(scenario);
    const RandomKey key = run.key() / Purpose::Observation;
    for (LinkId id = 0; id < seen_.links.size(); ++id) {
        LinkReading& link = seen_.links[id];
        link.isDown = network.capacityOf(id) == 0;
        link.packets = std::ceil((link.ports[0].bytes + link.ports[1].bytes) / packetBytes);
        if (link.packets == 0) {
            continue;
        }
        RandomStream random(key / id);
        const double healthy =
            8 * packetBytes * allowedBitErrorRate / std::pow(healthyRange, random.uniform());
        link.errors =
            random.binomial(link.packets, 1 - (1 - healthy) * (1 - background) * (1 - network.lossOf(id)));
        for (PolledPort& port : link.ports) {
            port.backlog *= port.backlog > 0 ? std::exp(backlogError * random.normal()) : 1;
        }
    }
    RandomStream random(key / Purpose::Loss);
    for (std::size_t way = 0; way < recoveryCosts_.size(); ++way) {
        const auto [count, cost] = recoveryCosts_.at(way);
        seen_.recoveries.at(way).cost = Seconds{count > 0 ? cost / count : 0};
        for (double& own : seen_.recoveries.at(way).counts) {
            own = own > 0 ? random.poisson(own) : 0;
        }
    }
}

void Counters::pollFlaps(const ReplayedRun& run, const std::vector<bool>& flapped,
                         std::span<TimedStep> steps) {
    constexpr double hour = 3600;
    const auto isCrossed = [&](const PlacedFault& fault) {
        return std::ranges::any_of(fault.links, [&](LinkId link) { return seen_.links[link].packets > 0; });
    };
    std::vector<const PlacedFault*> faults;
    // A second: of all flaps, and of those on links with traffic.
    double rate = 0;
    double crossedRate = 0;
    for (const PlacedFault& fault : run.setup().faults()) {
        if (fault.spec.kind == FaultKind::FlappingOptic && fault.spec.flapsPerHour > 0) {
            faults.push_back(&fault);
            rate += fault.spec.flapsPerHour / hour;
            crossedRate += isCrossed(fault) ? fault.spec.flapsPerHour / hour : 0;
        }
    }
    if (faults.empty()) {
        return;
    }
    const JobRun& record = run.record().jobs[run.job()];
    const bool endsJob = seen_.failed && run.timing().transientFaults.fatalHazard() > record.fatalHazard / 2;
    double met = endsJob ? 1 : 0;
    for (std::size_t step = 0; step < steps.size(); ++step) {
        met += flapped[step] ? steps[step].weight : 0;
    }
    // The engine simulates only flaps that meet the job's traffic, and does not say whose they are.
    const double metRate = std::min(
        crossedRate,
        record.meanStep() > 0 ? run.timing().hazards[indexOf(StallKind::Flap)] / record.meanStep() : 0);
    const RandomKey key = run.key() / Purpose::Observation / Purpose::Faults;
    RandomStream random(key);
    for (const PlacedFault* fault : faults) {
        const double own = fault->spec.flapsPerHour / hour;
        const double share = isCrossed(*fault) ? own / crossedRate : 0;
        const double times =
            std::ceil(share * met) + random.poisson(std::max(0.0, own - share * metRate) * lengthOfRun(run));
        for (const LinkId link : fault->links) {
            seen_.links[link].timesDown += times;
        }
    }
    markPolls(steps, flapped, record.meanStep(), rate - metRate, key / Purpose::Observation);
}

} // namespace stallscope
