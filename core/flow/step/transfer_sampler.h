#pragma once

#include "core/flow/step/run_record.h"
#include "core/flow/step/step_simulator.h"

#include <stop_token>

namespace stallscope {

/// The times of a job's single transfers in one run: those that cross the fabric or, if none does, those on
/// NVLink. Each is timed from its start to the arrival of its last byte, with the job alone on the fabric.
TransferRecord sampleTransfers(const JobPlan& plan, const JobTiming& timing, RandomKey key,
                               const std::stop_token& stop = {});

} // namespace stallscope
