#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/scenario/scenario.h"
#include "tests/validation/trials.h"

namespace stallscope::test {

struct DiagnosisTrial {
    /// Unset for a scenario without a fault.
    std::optional<FaultKind> kind;
    bool isHarmless = false;
    bool usesEcmp = false;
    std::string settings;
    /// Where the fault is, and the share that it adds to the mean step.
    std::string place;
    double cost = 0;
    Diagnosis diagnosis;
    /// The first suspect is the fault. Where that is harmless or there is none, no fault is named at all.
    bool isRight = false;
};

/// Draws a scenario with jitter, and with ECMP if `number` is even, until its fault costs at least 5%, or if
/// it is to be harmless less than 0.1%. Then diagnoses it.
DiagnosisTrial simulateDiagnosisTrial(TrialSet set, std::optional<FaultKind> kind, bool isHarmless,
                                      int number);

} // namespace stallscope::test
