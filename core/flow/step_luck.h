#pragma once

#include "core/flow/run_record.h"
#include "core/flow/step_player.h"

namespace stallscope {

/// The chance that a step falls into each stratum.
std::array<double, strata> stratumChances(const ByMishap<double>& hazards);

/// On the hazard scale of the step, where its first mishap of a kind lies.
double firstArrival(RandomKey stepKey, std::size_t kind);

/// The luck of a step that is made to fall into a stratum, or without one, of the step as it comes.
StepLuck luckOf(const CompiledJob& job, const JobTiming& timing, RandomKey stepKey,
                std::optional<std::size_t> stratum);

/// Of the step as it comes.
std::size_t stratumOf(const JobTiming& timing, RandomKey stepKey);

} // namespace stallscope
