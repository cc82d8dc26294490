#pragma once

#include "core/base/distribution.h"
#include "core/diagnosis/diagnosis.h"
#include "core/diagnosis/step_timings.h"
#include "core/imports/timings/timing_sheet.h"
#include "core/scenario/scenario.h"

namespace stallscope {

/// A real job's times by rank and step, in the form that simulated ones have, and their diagnosis.
struct MeasuredTimings {
    /// Steps that some rank lacks are left out. Throws InputError where none is left.
    explicit MeasuredTimings(const TimingSheet& sheet);

    /// A step lasts as long as its slowest rank computes. Communication is in `send` and `receive`.
    std::shared_ptr<const StepTimings> timings;
    bool hasCommunication = false;
    /// By rank: "rank5", and what else the file calls it, or nothing.
    std::vector<std::string> names;
    std::vector<std::string> labels;
    /// In seconds: of every rank in every step, and of each step's slowest.
    Distribution rankTime;
    Distribution slowestTime;
    /// Against the median rank, as the ideal. Its elements are among `names`.
    Diagnosis diagnosis;
    std::vector<std::string> assumptions;
};

/// As many GPUs and steps, with their median compute, their jitter, and each suspect as a slow GPU.
Scenario scenarioLike(const MeasuredTimings& measured);

} // namespace stallscope
