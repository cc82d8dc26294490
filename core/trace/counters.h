#pragma once

#include "core/diagnosis/observations.h"
#include "core/trace/replayed_run.h"

namespace stallscope {

/// Seconds by rank in one execution of a phase without stall events.
struct RankPhaseTimes {
    std::vector<float> send;
    std::vector<float> receive;
    std::vector<std::optional<float>> inHost;
};

/// What ports and hosts count in each phase of a run.
struct PhaseCounters {
    std::vector<PhaseReading> phases;
    std::vector<RankPhaseTimes> ranks;
};

PhaseCounters countPhases(const ReplayedRun& run, const JobTiming& ideal, const std::stop_token& stop);

/// Over all steps of the run. `metFlap` says that one was seen to hold up a step.
std::vector<LinkReading> countLinks(const ReplayedRun& run, std::span<const PhaseReading> phases,
                                    bool metFlap);

std::vector<SharedPort> findSharedPorts(const ReplayedRun& run, std::span<const PhaseReading> phases);

} // namespace stallscope
