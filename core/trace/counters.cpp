#include "core/trace/counters.h"

#include "core/base/statistics.h"

#include "core/transport/loss_units.h"

#include <cmath>
#include <set>

namespace stallscope {
namespace {

/// The share of its packets that any link damages at the scenario's loss rate.
double backgroundErrorRate(const Scenario& scenario) {
    // Loss that is given end to end is divided among the links of a path over one tier of spines.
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

void Counters::addTraffic(const ReplayedRun& run, const TrafficByLink& all, double share,
                          const std::stop_token& stop) {
    const Scenario& scenario = run.experiment().scenario;
    seen_.links.resize(run.experiment().fabric->links().size());
    const double length = lengthOfRun(run);
    // A job's steps while this one runs. Most jobs share no link with it, and are never asked for.
    std::vector<std::optional<double>> known(scenario.jobs.size());
    const auto stepsOf = [&](std::size_t job) {
        std::optional<double>& steps = known[job];
        if (!steps) {
            const auto most = static_cast<double>(scenario.jobs[job].steps);
            const double step = run.record().jobs[job].meanStep();
            steps = share * (job == run.job() || step <= 0 ? most : std::min(most, length / step));
        }
        return *steps;
    };
    const auto count = [&](const PortTraffic& traffic) {
        LinkReading& link = seen_.links[linkOf(traffic.port)];
        PolledPort& port = link.ports.at(static_cast<std::size_t>(directionOf(traffic.port)));
        port.bytes += stepsOf(traffic.job) * traffic.bytes + share * length * traffic.rate;
        port.backlog += stepsOf(traffic.job) * traffic.backlog;
        link.wasPaused = link.wasPaused || traffic.mark.paused;
        link.dropped = std::max(link.dropped, traffic.mark.dropped);
    };
    std::vector<bool> isUsed(seen_.links.size());
    listPortTraffic(run, run.job(), tally_, stop, [&](const PortTraffic& own) {
        count(own);
        if (const LinkId link = linkOf(own.port); !isUsed[link]) {
            isUsed[link] = true;
            for (const PortTraffic& other : all.on(link)) {
                if (other.job != run.job()) {
                    count(other);
                }
            }
        }
    });
    const std::vector<double> executions = run.plan().executionsPerStep();
    for (std::size_t phase = 0; phase < executions.size(); ++phase) {
        addRecoveries(run, phase, stepsOf(run.job()) * executions[phase]);
    }
}

void Counters::addRecoveries(const ReplayedRun& run, std::size_t phase, double executions) {
    const Phase& planned = run.plan().phases[phase];
    // The pairs of an all-to-all are not listed, so its ranks share their losses alike.
    const bool isListed = planned.shape != PhaseShape::AllToAll;
    for (std::size_t kind = 0; kind < lossKinds; ++kind) {
        const std::size_t recovery = kind == indexOf(StallKind::QuickRecovery) ? 0 : 1;
        std::vector<double>& counts = seen_.recoveries.at(recovery).counts;
        counts.resize(run.plan().ranks);
        const StallMap& map = run.timing().rates.phases[phase].stalls.at(kind);
        for (const StallSite& site : map.sites()) {
            const double count = executions * site.messages() * site.lossModel().meanCount();
            recoveryCosts_.at(recovery).first += count;
            recoveryCosts_.at(recovery).second += count * site.lossModel().cost;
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
    for (std::size_t recovery = 0; recovery < recoveryCosts_.size(); ++recovery) {
        const auto [count, cost] = recoveryCosts_.at(recovery);
        seen_.recoveries.at(recovery).cost = Seconds{count > 0 ? cost / count : 0};
        for (double& own : seen_.recoveries.at(recovery).counts) {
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
    // Flaps per second: in total, and on links with traffic.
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
    double flapsInSteps = endsJob ? 1 : 0;
    for (std::size_t step = 0; step < steps.size(); ++step) {
        flapsInSteps += flapped[step] ? steps[step].weight : 0;
    }
    // The engine simulates only flaps that meet the job's traffic, and does not say whose they are.
    const double delayingRate = std::min(
        crossedRate,
        record.meanStep() > 0 ? run.timing().hazards[indexOf(StallKind::Flap)] / record.meanStep() : 0);
    const RandomKey key = run.key() / Purpose::Observation / Purpose::Faults;
    RandomStream random(key);
    for (const PlacedFault* fault : faults) {
        const double own = fault->spec.flapsPerHour / hour;
        const double share = isCrossed(*fault) ? own / crossedRate : 0;
        const double times = std::ceil(share * flapsInSteps) +
                             random.poisson(std::max(0.0, own - share * delayingRate) * lengthOfRun(run));
        for (const LinkId link : fault->links) {
            seen_.links[link].timesDown += times;
        }
    }
    markPolls(steps, flapped, record.meanStep(), rate - delayingRate, key / Purpose::Observation);
}

} // namespace stallscope
