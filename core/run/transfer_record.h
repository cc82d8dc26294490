#pragma once

#include "core/base/distribution.h"

#include <algorithm>
#include <limits>
#include <vector>

namespace stallscope {

/// The times of single transfers in one run, in seconds.
struct TransferRecord {
    double count = 0;
    double total = 0;
    double min = std::numeric_limits<double>::infinity();
    double max = 0;
    /// A few, weighted by how many transfers each stands for.
    std::vector<WeightedSample> samples;

    /// Counts in that many transfers, but no sample.
    void add(double time, double transfers) {
        count += transfers;
        total += time * transfers;
        min = std::min(min, time);
        max = std::max(max, time);
    }
};

} // namespace stallscope
