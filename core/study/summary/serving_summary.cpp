#include "core/study/summary/serving_summary.h"

#include "core/base/format.h"
#include "core/workload/job_plan.h"

namespace stallscope {

void summarizeServing(const Experiment& experiment, std::size_t job, std::span<const JobRun* const> runs,
                      JobResult& result) {
    const JobSpec& spec = experiment.scenario.jobs[job];
    const Replicas replicas(spec.inference, experiment.jobs[job].layout.ranks());
    ServingResult& serving = result.serving.emplace(
        ServingResult{replicas.count, replicas.size, spec.inference.requestsPerSecond});
    result.layout = formatCount(replicas.count, "replica") + " of " + formatCount(replicas.size, "GPU");
    result.operationsPerStep /= replicas.count;
    result.lossTrialsPerStep /= replicas.count;
    if (runs.empty()) {
        return;
    }

    std::vector<WeightedSample> latencies;
    Moments mean;
    Moments hit;
    double stalled = 0;
    double alone = 0;
    TimeLost& lost = result.lostPerStep;
    const double share = 1 / static_cast<double>(runs.size());
    const Seconds compute = spec.compute;
    for (const JobRun* run : runs) {
        const RequestRecord& own = run->requests;
        latencies.insert(latencies.end(), own.latencies.begin(), own.latencies.end());
        mean.add(own.queueing + own.service.total());
        hit.add(own.hit);
        stalled += share * own.stalled;
        alone += share * own.latencyAlone;
        serving.load += share * own.load;
        serving.failedRequests.value += share * own.failed;
        lost.collisions += share * (Seconds{own.service.transfer} + compute - result.idealStep);
        lost.faults += share * Seconds{own.service.faults};
        lost.jitter += share * (Seconds{own.service.compute} - compute);
        lost.loss += share * Seconds{own.service.losses};
        lost.otherJobs += share * Seconds{own.service.sharing};
        lost.queueing += share * Seconds{own.queueing};
    }
    result.stepTime = Distribution(std::move(latencies));
    result.meanStep = mean.estimateMean();
    const Estimate simulated = hit.estimateMean();
    result.stall = {{stalled},
                    {simulated.value, std::max(0.0, simulated.low), std::min(1.0, simulated.high)}};
    result.slowdownAgainstAlone = alone > 0 ? mean.mean() / alone : 1;
    result.gpuIdleShare = std::max(0.0, 1 - serving.requestsPerSecond * (compute + lost.jitter).count());
}

} // namespace stallscope
