#include "core/base/distribution.h"

#include <algorithm>
#include <cmath>

namespace stallscope {

Distribution::Distribution(std::vector<WeightedSample> samples) : samples_(std::move(samples)) {
    std::erase_if(samples_, [](const WeightedSample& sample) { return sample.weight <= 0; });
    samples_.shrink_to_fit();
    std::ranges::stable_sort(samples_, {}, &WeightedSample::value);
    double total = 0;
    for (const WeightedSample& sample : samples_) {
        total += sample.weight;
    }
    // Summing distances from the minimum keeps the mean of equal values exact.
    double excess = 0;
    for (WeightedSample& sample : samples_) {
        sample.weight /= total;
        excess += sample.weight * (sample.value - min());
    }
    mean_ = std::min(min() + excess, max());
    double variance = 0;
    for (const WeightedSample& sample : samples_) {
        variance += sample.weight * (sample.value - mean_) * (sample.value - mean_);
    }
    stddev_ = std::sqrt(variance);
}

bool Distribution::isSingleValue() const {
    return !empty() && max() - min() <= 1e-9 * std::abs(max());
}

double Distribution::quantile(double share) const {
    double below = 0;
    for (const WeightedSample& sample : samples_) {
        below += sample.weight;
        if (below >= share - 1e-12) {
            return sample.value;
        }
    }
    return max();
}

std::vector<double> Distribution::histogram(double low, double high, std::size_t bins) const {
    std::vector<double> shares(bins);
    if (bins == 0) {
        return shares;
    }
    const auto binCount = static_cast<double>(bins);
    for (const WeightedSample& sample : samples_) {
        const double place = high > low ? (sample.value - low) / (high - low) * binCount : 0;
        shares[static_cast<std::size_t>(std::clamp(place, 0.0, binCount - 1))] += sample.weight;
    }
    return shares;
}

} // namespace stallscope
