#pragma once

#include "core/study/result.h"

namespace stallscope {

/// Time lost to one cause, or to all.
struct LostCost {
    std::string_view key;
    std::string_view label;
    Seconds perStep{};
    /// Over the whole job. For inference, in one hour of serving.
    double gpuHours = 0;
    double money = 0;
};

struct LostCosts {
    /// In the order of `lostTimeCauses`. A part can be negative.
    std::vector<LostCost> parts;
    /// Their sum: the mean step less the ideal on a non-blocking fabric.
    LostCost total;
};

/// Of a job that has steps on the flow engine.
LostCosts priceTimeLost(const Result& result, std::size_t job);

} // namespace stallscope
