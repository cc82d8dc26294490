#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace stallscope {

struct WeightedSample {
    double value = 0;
    double weight = 1;
};

/// Weighted samples of one quantity. Rare outcomes are sampled on purpose and carry small weights.
class Distribution {
public:
    Distribution() = default;
    /// Drops samples without weight and scales the other weights to sum to 1.
    explicit Distribution(std::vector<WeightedSample> samples);

    /// When empty, every figure below is 0.
    bool empty() const { return samples_.empty(); }
    /// True when all samples agree to rounding.
    bool isSingleValue() const;
    /// In ascending order of value.
    std::span<const WeightedSample> samples() const { return samples_; }

    double min() const { return empty() ? 0 : samples_.front().value; }
    double max() const { return empty() ? 0 : samples_.back().value; }
    double mean() const { return mean_; }
    double stddev() const { return stddev_; }
    /// The least value with at least `share` of the weight at or below it.
    double quantile(double share) const;
    /// The share of the weight in each of `bins` equal bins. Values outside the range count in the end bins.
    std::vector<double> histogram(double low, double high, std::size_t bins) const;

private:
    std::vector<WeightedSample> samples_;
    double mean_ = 0;
    double stddev_ = 0;
};

} // namespace stallscope
