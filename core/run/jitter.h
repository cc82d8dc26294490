#pragma once

#include "core/base/random.h"

#include <span>
#include <vector>

namespace stallscope {

/// Lognormal factors with median 1, drawn from a table of quantiles and exactly in the tails.
class Jitter {
public:
    explicit Jitter(double sigma);

    bool isOn() const { return sigma_ > 0; }
    double mean() const;
    /// One factor for each rank.
    void draw(RandomKey key, std::span<double> factors) const;

private:
    double sigma_;
    std::vector<double> quantiles_;
};

} // namespace stallscope
