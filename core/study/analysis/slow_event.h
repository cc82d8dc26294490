#pragma once

#include "core/study/result.h"

namespace stallscope {

/// One GPU is late once. What that does to a training job, and to an inference job. Times are seconds.
struct SlowEvent {
    /// Takes the scenario's first job of each kind. For a kind that it lacks, a default job on as many GPUs
    /// stands in.
    SlowEvent(const Result& result, Seconds length);

    struct Request {
        std::uint32_t replica = 0;
        double arrival = 0;
        double start = 0;
        double end = 0;
        /// How much later it ends than it would have.
        double lateness = 0;
    };

    /// Of the replicas, this many are simulated. The event hits one of them.
    static constexpr std::uint32_t maxShown = 8;

    double delay = 0;
    /// The span shown, from 0, and when the event begins in it.
    double window = 0;
    double begin = 0;

    std::string trainingName; ///< empty for a stand-in
    std::uint32_t trainingGpus = 0;
    double step = 0;
    double compute = 0;

    std::string inferenceName;
    std::uint32_t replicas = 0;
    std::uint32_t delayedReplica = 0;
    std::vector<Request> requests;
    /// In the window: at all replicas, on average, and those that end later for the event.
    double allRequests = 0;
    double lateRequests = 0;

    std::string trainingVerdict() const;
    std::string inferenceVerdict() const;
};

/// The longest host stall among the faults, else the timeout if it is long enough to see, else 100 ms.
Seconds usualSlowEvent(const Scenario& scenario);

} // namespace stallscope
