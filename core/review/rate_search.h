#pragma once

#include <functional>

namespace stallscope {

constexpr double lowestSearchedRate = 1e-30;
/// As a difference of logarithms. Rates of three digits lie up to half as far apart.
constexpr double finestRateTolerance = 0.02;

/// The highest rate of three digits, to within `tolerance`, at which `load` is at most 1. That rate has been
/// tried. `load` rises with the rate, apart from noise, and may be 0 or infinite. The search takes it to go
/// as rate^`steepness` until it has seen better. Returns 1 when even that passes, and 0 when no rate does.
double highestRateWithin(const std::function<double(double)>& load, double guess, double steepness,
                         double tolerance = finestRateTolerance);

} // namespace stallscope
