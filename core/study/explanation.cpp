#include "core/study/explanation.h"

#include "core/base/format.h"

#include <algorithm>

namespace stallscope {
namespace {

/// A cause that adds less than this share of the ideal step is not worth a word.
constexpr double worthMentioning = 0.01;

struct Cause {
    Seconds cost;
    std::string name;
    /// Reads on with "adds 3 ms".
    std::string clause;
};

std::string lossClause(const JobResult& job) {
    const double stalls = job.stallsPerStep.mean();
    if (stalls >= 2) {
        return "waiting out some " + formatRoughly(stalls) + " losses a step";
    }
    const double chance = job.stall.formula.value;
    return chance < 0.1 ? "a stall in 1 step of " + formatNumber(1 / std::max(chance, 1e-300), 2)
                        : "a stall in " + formatProbability({chance}) + " of steps";
}

Cause collisionCause(const Scenario& scenario, std::size_t job, Seconds cost) {
    const JobSpec& spec = scenario.jobs[job];
    if (spec.placement == Placement::Random && spec.gpuIds.empty()) {
        return {cost, "Placement", "scattering the nodes over shared links"};
    }
    return {cost, "Hash collisions", "hashing flows onto the same links"};
}

std::vector<Cause> causesOf(const Result& result, std::size_t index) {
    const JobResult& job = result.jobs[index];
    const TimeLost& lost = job.lostPerStep;
    std::vector<Cause> causes{
        {lost.loss, "Loss recovery", lossClause(job)},
        collisionCause(result.scenario, index, lost.collisions),
        {lost.jitter, "Slowest GPU",
         "waiting for the slowest of " + formatCount(static_cast<double>(job.gpus.size()), "GPU")},
        {lost.otherJobs, "Other jobs", "sharing links with other jobs"},
    };
    std::erase_if(causes, [&](const Cause& cause) { return cause.cost <= worthMentioning * job.idealStep; });
    std::ranges::stable_sort(causes, std::greater{}, &Cause::cost);
    return causes;
}

Explanation explainIdealStep(const Result& result, const JobResult& job) {
    const std::string opening =
        "A step takes " + formatDuration(Seconds{job.meanStep.value}) + ", as good as ideal: ";
    if (job.gpuIdleShare <= 0.5) {
        return {"Compute",
                opening + "the GPUs compute for " + formatPercent(1 - job.gpuIdleShare) + " of it."};
    }
    if (job.operationsPerStep == 0 || result.hotLinks.empty()) {
        return {"NVLink", opening + "no traffic leaves the node, so NVLink sets the pace."};
    }
    const LinkId busiest = result.hotLinks.front();
    const std::string name = result.fabric->linkName(busiest);
    if (const float offered = result.loads->offered(busiest); offered > 1.05F) {
        const bool isUplink = result.fabric->links()[busiest].lower >= result.fabric->gpuCount();
        return {isUplink ? "Oversubscription" : "Receiver's link",
                "A step takes " + formatDuration(Seconds{job.meanStep.value}) +
                    ", the best this design allows: " + name + " is offered " + formatPercent(offered) +
                    " of what it can carry."};
    }
    const bool isFull = result.loads->utilization(busiest) > 0.5 * job.gpuIdleShare;
    return isFull
               ? Explanation{"Link speed", opening + "the NICs send flat out, so their speed sets the pace."}
               : Explanation{"Latency",
                             opening +
                                 "the links are mostly idle, waiting on latency, host overhead or NVLink."};
}

} // namespace

Explanation explain(const Result& result, std::size_t job) {
    const JobResult& own = result.jobs.at(job);
    if (own.failedRuns.value >= 0.5) {
        return {"Retries run out",
                (own.jct.empty() ? "No run finishes"
                                 : formatProbability({own.failedRuns.value}) + " of runs fail") +
                    ": sooner or later the same data is lost " +
                    formatCount(result.scenario.transport.retries + 1, "time") +
                    " in a row, and the job gives up."};
    }
    if (own.meanStep.value == 0) {
        return {"Nothing", "The job neither computes nor sends."};
    }
    const std::vector<Cause> causes = causesOf(result, job);
    if (causes.empty()) {
        return explainIdealStep(result, own);
    }
    std::string sentence = "A step takes " + formatDuration(Seconds{own.meanStep.value}) + " instead of " +
                           formatDuration(own.idealStep) + ": " + causes[0].clause + " adds " +
                           formatDuration(causes[0].cost);
    if (causes.size() > 1 && causes[1].cost > causes[0].cost / 10) {
        sentence += ", and " + causes[1].clause + " adds " + formatDuration(causes[1].cost);
    }
    return {causes[0].name, sentence + "."};
}

} // namespace stallscope
