#include "core/design/delivery.h"

#include "core/base/cancellation.h"
#include "core/base/input_error.h"
#include "core/flow/flow_engine.h"
#include "core/flow/link_meter.h"
#include "core/study/summary/availability_summary.h"
#include "core/workload/training/gpu_memory.h"

#include <cmath>
#include <numeric>

namespace stallscope {
namespace {

/// Without checkpoints, a run that fails has done nothing.
double goodputOfRun(const JobRun& run, const DesignWorkload& workload,
                    const std::optional<FailureRates>& failures) {
    if (failures) {
        const std::optional<WholeRun> whole = expectedLongRun(workload.scenario.reliability, *failures,
                                                              Seconds{run.meanStep()}, run.fatalHazard);
        return whole ? whole->goodput() : 0;
    }
    return std::exp(-run.fatalHazard * static_cast<double>(workload.scenario.jobs[workload.job].steps));
}

void simulateRuns(const DesignWorkload& workload, const std::stop_token& stop, Delivery& delivery) {
    const Experiment experiment(workload.scenario, stop);
    double workInStep = 1;
    if (const PlacedModel* placed = experiment.allocation.modelOf(workload.job)) {
        const SplitModel& own = placed->layout.own;
        workInStep = own.split.batch(own.model);
        delivery.fitsMemory = estimateMemory(own).fitsInto(*own.gpu);
    }
    delivery.gpus = static_cast<double>(experiment.allocation.undrawn()[workload.job].size());
    FlowEngine engine(experiment, stop);
    std::optional<FailureRates> failures;
    for (std::size_t index = 0; index < delivery.rates.size(); ++index) {
        throwIfStopped(stop);
        const RunRecord record = engine.simulate(static_cast<int>(index));
        const JobRun& run = record.jobs[workload.job];
        double time = run.requests.queueing + run.requests.service.total();
        double goodput = time > 0 ? 1 - run.requests.failed : 0;
        if (!run.steps.empty()) {
            if (!failures && workload.scenario.hasFailures(workload.scenario.jobs[workload.job])) {
                failures = failureRatesOf(experiment, workload.job, run,
                                          engine.setup().timings()[workload.job].rates.gpus,
                                          measureLinks(experiment, engine, record));
            }
            time = run.meanStep();
            goodput = goodputOfRun(run, workload, failures);
        }
        delivery.rates[index] = time > 0 ? workInStep * goodput / time : 0;
        delivery.goodput += goodput / static_cast<double>(delivery.rates.size());
    }
}

} // namespace

double Delivery::meanRate() const {
    return std::reduce(rates.begin(), rates.end()) / static_cast<double>(rates.size());
}

Delivery measureDelivery(const DesignWorkload& workload, int runs, const std::stop_token& stop) {
    constexpr std::array units{WorkUnit::Step, WorkUnit::Token, WorkUnit::Request};
    const Workload kind = workload.scenario.jobs.at(workload.job).workload;
    Delivery delivery{units.at(static_cast<std::size_t>(kind)), std::vector<double>(runs)};
    try {
        simulateRuns(workload, stop, delivery);
    } catch (const InputError& error) {
        std::ranges::fill(delivery.rates, 0);
        delivery.problem = error.what();
    }
    return delivery;
}

} // namespace stallscope
