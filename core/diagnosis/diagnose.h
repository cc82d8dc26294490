#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/diagnosis/observations.h"

namespace stallscope {

/// docs/model/diagnosis.md gives the rules. There must be at least one step.
Diagnosis diagnose(const Observations& seen);

} // namespace stallscope
