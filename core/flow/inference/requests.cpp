#include "core/flow/inference/requests.h"

#include "core/flow/inference/replica.h"
#include "core/workload/job_plan.h"

#include <cmath>
#include <numeric>

namespace stallscope {
namespace {

/// Requests for each run, where that leaves at least two replicas.
constexpr std::int64_t requestBudget = 4000;

struct Sampled {
    std::vector<Replica> replicas;
    std::vector<double> weights;
};

/// The slowest replica, and others evenly spaced in order of speed.
Sampled sampleReplicas(const Serving& serving, std::uint32_t wanted, RandomKey key) {
    const std::uint32_t count = replicaCount(serving);
    std::vector<std::tuple<float, std::uint64_t, std::uint32_t>> bySpeed;
    for (std::uint32_t index = 0; index < count; ++index) {
        bySpeed.emplace_back(Replica(serving, index).usualService(), (key / index).bits(), index);
    }
    std::ranges::sort(bySpeed);
    Sampled sampled{{Replica(serving, std::get<2>(bySpeed.back()))}, {1.0 / count}};
    const std::uint32_t others = std::min(wanted, count) - 1;
    for (std::uint32_t at = 0; at < others; ++at) {
        const double spacing = (count - 1.0) / others;
        const auto place = static_cast<std::size_t>((at + key.uniform()) * spacing);
        sampled.replicas.emplace_back(serving, std::get<2>(bySpeed[place]));
        sampled.weights.push_back(spacing / count);
    }
    return sampled;
}

void meetNeighbour(std::span<Replica> replicas, const Neighbour& neighbour, std::size_t ports) {
    std::vector<double> busy(replicas.size());
    std::vector<double> progress(replicas.size());
    PortTally weights;
    PortTally used;
    const std::vector<double> executions = neighbour.plan->executionsPerStep();
    for (std::size_t index = 0; index < executions.size(); ++index) {
        const PhaseTiming& phase = neighbour.rates->phases[index];
        weights.reset(ports);
        used.reset(ports);
        for (const Flow& flow : phase.traffic.flows) {
            weights.add(phase.traffic.sharesOf(flow), flow.weight);
            used.add(phase.traffic.sharesOf(flow), flow.bytes / phase.fluidTime);
        }
        for (std::size_t at = 0; at < replicas.size(); ++at) {
            if (const double speed = replicas[at].speedBeside(*neighbour.spec, weights, used); speed < 1) {
                busy[at] += executions[index] * phase.fluidTime;
                progress[at] += executions[index] * phase.fluidTime * speed;
            }
        }
    }
    for (std::size_t at = 0; at < replicas.size(); ++at) {
        if (busy[at] > 0) {
            replicas[at].addBusyPeriods(std::min(busy[at], neighbour.step), neighbour.step,
                                        progress[at] / busy[at]);
        }
    }
}

/// Keeps the means of runs of sorted latencies, which get shorter towards both ends.
void addSketch(std::vector<double>& latencies, double weight, std::vector<WeightedSample>& sketch) {
    std::ranges::sort(latencies);
    const std::size_t count = latencies.size();
    for (std::size_t first = 0; first < count;) {
        const std::size_t length =
            std::max<std::size_t>(1, std::min({4 * first, count / 12, (count - first) / 4}));
        const std::span<const double> run = std::span(latencies).subspan(first, length);
        sketch.push_back({std::accumulate(run.begin(), run.end(), 0.0) / static_cast<double>(length),
                          weight * static_cast<double>(length) / static_cast<double>(count)});
        first += length;
    }
}

/// Lindley's recursion, from an empty queue.
void simulateQueue(const Replica& replica, double weight, double perSecond, std::int64_t requests,
                   RandomKey key, RequestRecord& record) {
    RandomStream arrivals(key / 0);
    RandomStream services(key / 1);
    std::vector<double> latencies;
    const double each = weight / static_cast<double>(requests);
    double wait = 0;
    double waitAlone = 0;
    double busy = 0;
    for (std::int64_t request = 0; request < requests; ++request) {
        const Service service = replica.serve(services);
        latencies.push_back(wait + service.total());
        busy += service.total();
        record.queueing += each * wait;
        for (const auto part :
             {&Service::compute, &Service::transfer, &Service::faults, &Service::losses, &Service::sharing}) {
            record.service.*part += each * service.*part;
        }
        record.hit += service.losses > 0 ? each : 0;
        const double alone = waitAlone + service.total() - service.sharing;
        record.latencyAlone += each * alone;
        const double gap = arrivals.exponential() / perSecond;
        waitAlone = std::max(0.0, alone - gap);
        wait = std::max(0.0, latencies.back() - gap);
    }
    addSketch(latencies, weight, record.latencies);
    record.load = std::max(record.load, perSecond * busy / static_cast<double>(requests));
    record.failed -= weight * std::expm1(-replica.fatalHazard());
    record.stalled -= weight * std::expm1(-replica.lossHazard());
}

} // namespace

Background meanLoadOf(const Serving& serving, double maxShare) {
    const JobSpec& spec = serving.experiment.scenario.jobs[serving.job];
    Background background{.priority = spec.priority, .weight = spec.weight};
    if (serving.rates.phases.empty()) {
        return background;
    }
    Traffic& traffic = background.traffic;
    traffic.shares = serving.rates.phases.front().traffic.shares;
    traffic.flows = serving.rates.phases.front().traffic.flows;
    const double perSecond = std::min(spec.inference.requestsPerSecond, 1 / noiseFreeRequest(serving));
    PortTally load;
    load.reset(serving.network.capacities().size());
    for (const Flow& flow : traffic.flows) {
        load.add(traffic.sharesOf(flow), perSecond * flow.bytes);
    }
    for (Flow& flow : traffic.flows) {
        double room = 1;
        for (const Share& share : traffic.sharesOf(flow)) {
            room = std::min(room, maxShare * serving.network.capacities()[share.port] / load[share.port]);
        }
        flow.maxRate = room * perSecond * flow.bytes;
        flow.bytes = std::numeric_limits<double>::infinity();
        flow.messageBytes = 0;
    }
    return background;
}

std::uint32_t replicaCount(const Serving& serving) {
    return Replicas(serving.experiment.scenario.jobs[serving.job].inference,
                    serving.experiment.jobs[serving.job].layout.ranks())
        .count;
}

void addSurroundings(const Serving& serving, std::span<Replica> replicas, std::span<const PlacedFault> faults,
                     std::span<const Neighbour> neighbours, std::span<const Background> backgrounds) {
    const JobSpec& spec = serving.experiment.scenario.jobs[serving.job];
    const std::size_t ports = serving.network.capacities().size();
    PortTally meanLoad;
    meanLoad.reset(ports);
    for (const Background& background : backgrounds) {
        for (const Flow& flow : background.traffic.flows) {
            meanLoad.add(background.traffic.sharesOf(flow),
                         background.priority >= spec.priority ? flow.maxRate : 0);
        }
    }
    const FlappingLinks flapping(serving.network, faults);
    for (Replica& replica : replicas) {
        replica.shareWith(meanLoad);
        replica.addFlaps(flapping);
    }
    for (const Neighbour& neighbour : neighbours) {
        meetNeighbour(replicas, neighbour, ports);
    }
}

RequestRecord simulateRequests(const Serving& serving, std::span<const PlacedFault> faults,
                               std::span<const Neighbour> neighbours, std::span<const Background> backgrounds,
                               RandomKey key) {
    const JobSpec& spec = serving.experiment.scenario.jobs[serving.job];
    const std::int64_t requests = std::min(spec.steps, maxSimulatedRequests);
    const auto wanted = static_cast<std::uint32_t>(std::clamp<std::int64_t>(requestBudget / requests, 2, 16));
    Sampled sampled = sampleReplicas(serving, wanted, key / Purpose::Placement);
    addSurroundings(serving, sampled.replicas, faults, neighbours, backgrounds);

    RequestRecord record;
    for (std::size_t at = 0; at < sampled.replicas.size(); ++at) {
        simulateQueue(sampled.replicas[at], sampled.weights[at], spec.inference.requestsPerSecond, requests,
                      key / at, record);
    }
    return record;
}

double noiseFreeRequest(const Serving& serving) {
    return Replica(serving, 0).noiseFreeService();
}

} // namespace stallscope
