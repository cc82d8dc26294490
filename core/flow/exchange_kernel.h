#pragma once

#include "core/flow/stage_timing.h"
#include "core/workload/plan.h"

namespace stallscope {

class ExchangeKernel {
public:
    /// Moves each rank's clock on to when it has sent and received its messages. Gives the number of losses.
    double play(const Stage& stage, const StageTiming& timing, const MishapDraw& draw,
                std::span<double> clock);

private:
    std::vector<MishapEvent> events_;
    std::vector<double> queueStart_;
    std::vector<double> sent_;
};

} // namespace stallscope
