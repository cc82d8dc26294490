#pragma once

#include <cmath>

namespace stallscope {

/// A positive number, raised to so many significant digits. For a size or time that must be enough.
inline double roundedUp(double value, int digits) {
    const double unit = std::pow(10, std::floor(std::log10(value)) + 1 - digits);
    return std::ceil(value / unit - 1e-9) * unit;
}

/// The nearest of the values that divide each octave into that many equal ratios. Zero stays zero.
inline double onLogGrid(double value, double stepsInOctave) {
    return value > 0 ? std::exp2(std::round(std::log2(value) * stepsInOctave) / stepsInOctave) : 0;
}

} // namespace stallscope
