#pragma once

#include <QString>

#include <vector>

namespace stallscope::ui {

struct Tick {
    double value = 0;
    QString label;

    bool operator==(const Tick&) const = default;
};

/// A range with evenly spaced ticks. A logarithmic axis is a range of exponents, on which nothing can be
/// zero and blank the chart.
struct Axis {
    double low = 0;
    double high = 1;
    QString title;
    std::vector<Tick> ticks;

    /// 0 at the low end, and 1 at the high one.
    double shareOf(double value) const { return (value - low) / (high - low); }
    bool operator==(const Axis&) const = default;
};

enum class Quantity { Time, Count, Size };

/// The least of 1, 2 or 5 times a power of ten that is at least `step`.
double roundStep(double step);

/// Round ticks, in a unit that keeps their labels short and that the title names. Times are in seconds
/// and sizes in bytes.
Axis linearAxis(double low, double high, Quantity quantity, const QString& name, int maxTicks);

/// Powers of ten of a probability, from 10^lowestExponent to 100%.
Axis probabilityAxis(int lowestExponent, const QString& title, int maxTicks);

} // namespace stallscope::ui
