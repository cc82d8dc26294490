#pragma once

#include "core/study/result.h"

namespace stallscope {

struct JobRun;

std::vector<SampledStep> listSampledSteps(std::span<const JobRun* const> runs);

enum class StepMeasure { StepTime, Stalls, Jct };

/// The likeliest step from a bar of a histogram, or the nearest where the bar has none. For the JCT it is a
/// step of a run that took so long. Times are seconds. Unset when the job has no sampled steps.
std::optional<StepId> findStep(const JobResult& job, StepMeasure measure, double low, double high);

/// The step of the first run that is nearest to that run's mean, as the fabric view shows that run. It has
/// a loss where most steps do. Failing that, the median step.
std::optional<StepId> typicalStep(const JobResult& job);

/// The likeliest step that meets a loss, of the first run if that has one. Unset where no step does.
std::optional<StepId> stepWithLoss(const JobResult& job);

} // namespace stallscope
