#include "core/run/jitter.h"

#include "core/base/statistics.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

constexpr std::size_t bins = 2048;
/// Inside these, a straight line across a bin is within 1e-4 sigma.
constexpr std::size_t tailBins = 16;

} // namespace

Jitter::Jitter(double sigma) : sigma_(sigma) {
    for (std::size_t edge = 0; isOn() && edge <= bins; ++edge) {
        quantiles_.push_back(std::exp(sigma * normalQuantile(static_cast<double>(edge) / bins)));
    }
}

double Jitter::mean() const {
    return std::exp(sigma_ * sigma_ / 2);
}

void Jitter::draw(RandomKey key, std::span<double> factors) const {
    if (!isOn()) {
        std::ranges::fill(factors, 1.0);
        return;
    }
    for (std::size_t rank = 0; rank < factors.size(); ++rank) {
        const double uniform = (key / rank).uniform();
        const auto bin = static_cast<std::size_t>(uniform * bins);
        const double within = uniform * bins - static_cast<double>(bin);
        factors[rank] = bin < tailBins || bin >= bins - tailBins
                            ? std::exp(sigma_ * normalQuantile(uniform))
                            : quantiles_[bin] + within * (quantiles_[bin + 1] - quantiles_[bin]);
    }
}

} // namespace stallscope
