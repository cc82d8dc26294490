#pragma once

#include "core/workload/plan_builder.h"

namespace stallscope {

/// One training step of a model: its microbatches' compute with their tensor, expert and pipeline traffic,
/// the pipeline's bubble, and the data-parallel traffic. docs/model/workloads.md gives the volumes.
void planModel(PlanBuilder& plan, const ModelSpec& model, const RankLayout& layout, double teraflops);

} // namespace stallscope
