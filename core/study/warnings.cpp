#include "core/study/warnings.h"

#include "core/base/format.h"
#include "core/scenario/editing.h"

#include <algorithm>

namespace stallscope {
namespace {

class Warnings {
public:
    explicit Warnings(const Scenario& scenario) : scenario_(scenario) {}

    void add(std::string text) {
        if (std::ranges::count(texts_, text) == 0) {
            texts_.push_back(std::move(text));
        }
    }
    void add(std::size_t job, const std::string& text) {
        add(scenario_.jobs.size() > 1 ? jobName(scenario_, job) + ": " + text : text);
    }
    std::vector<std::string> take() { return std::move(texts_); }

private:
    const Scenario& scenario_;
    std::vector<std::string> texts_;
};

void addApproximations(Warnings& warnings, std::size_t job, const Stage& stage, const StageTiming& timing,
                       std::uint32_t repeats) {
    double mostEvents = 0;
    for (const MishapMap& map : timing.mishaps) {
        mostEvents = std::max(mostEvents, map.drawCost());
    }
    if (stage.shape == StageShape::Ring &&
        chooseRingMethod(stage, timing, true) == RingMethod::Extrapolated) {
        warnings.add(
            job, "The rings have too many losses to play one by one, so their longest chain is extrapolated "
                 "from a thinned sample.");
    }
    if (stage.shape == StageShape::AllToAll && mostEvents > AllToAllKernel::mostListedEvents) {
        warnings.add(job,
                     "The all-to-all has too many losses to list, so only the unluckiest pair's are drawn.");
    }
    if (timing.loadsAreSampled) {
        warnings.add(job,
                     "The all-to-all has too many pairs to hash one by one, so its link loads are sampled.");
    }
    if (repeats > StagePlayer::mostPlayedRepeats && mostEvents * repeats > StagePlayer::mostPlayedRepeats) {
        warnings.add(
            job, "The cost of loss in a collective that repeats many times is scaled up from a few repeats.");
    }
}

bool crossesSpines(const Traffic& traffic, const Network& network) {
    const Fabric& fabric = network.fabric();
    return std::ranges::any_of(traffic.shares, [&](const Share& share) {
        const LinkId link = linkOf(share.channel);
        return network.isPool(link) ||
               (link < fabric.links().size() && fabric.links()[link].lower >= fabric.gpuCount());
    });
}

} // namespace

std::vector<std::string> setupWarnings(const Experiment& experiment, const RunPlayer& firstRun,
                                       const RunRecord& record) {
    Warnings warnings(experiment.scenario);
    for (std::string& text : designWarnings(*experiment.fabric, experiment.scenario.fabric)) {
        warnings.add(std::move(text));
    }
    if (experiment.allocation.overlaps()) {
        warnings.add(
            "Some GPUs belong to more than one job. The jobs share their NICs, but not their compute.");
    }
    if (record.sharingIsExtrapolated) {
        warnings.add("The jobs are played together for a window of steps, and the rest is extrapolated.");
    }
    for (std::size_t job = 0; job < experiment.jobs.size(); ++job) {
        const JobPlan& plan = experiment.jobs[job].plan;
        double operations = 0;
        bool usesSpines = false;
        for (const PlanNode& node : plan.nodes) {
            for (std::uint32_t stage = node.firstStage; stage < node.firstStage + node.stageCount; ++stage) {
                const StageTiming& timing = firstRun.timings()[job].stages[stage];
                operations += timing.operations;
                usesSpines = usesSpines || crossesSpines(timing.traffic, firstRun.network());
                if (!record.jobs[job].steps.empty()) {
                    addApproximations(warnings, job, plan.stages[stage], timing, node.repeats);
                }
            }
        }
        if (operations == 0) {
            warnings.add(job,
                         "No traffic leaves the node, so loss, topology and load balancing change nothing.");
        } else if (!usesSpines && experiment.fabric->count(Tier::Spine) > 0 &&
                   !experiment.allocation.isRandom()) {
            warnings.add(
                job, "No traffic crosses a spine, so oversubscription and load balancing change nothing.");
        }
    }
    return warnings.take();
}

std::vector<std::string> outcomeWarnings(const Result& result) {
    Warnings warnings(result.scenario);
    for (std::size_t job = 0; job < result.jobs.size(); ++job) {
        if (const double failed = result.jobs[job].failedRuns.value; failed > 0) {
            warnings.add(job, formatProbability({failed}) +
                                  " of runs fail, as data is lost more often than " +
                                  formatCount(result.scenario.transport.retries, "retry", "retries") +
                                  " allow. The JCT is over the runs that finish.");
        }
    }
    return warnings.take();
}

} // namespace stallscope
