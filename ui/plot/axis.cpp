#include "ui/plot/axis.h"

#include "core/base/format.h"
#include "ui/state/qt_text.h"

#include <QLocale>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace stallscope::ui {
namespace {

struct Unit {
    double size;
    double from; ///< the value at which it takes over
    const char* name;
};

constexpr std::array timeUnits{Unit{1e-9, 0, "ns"},      Unit{1e-6, 1e-6, "µs"},      Unit{1e-3, 1e-3, "ms"},
                               Unit{1, 1, "s"},          Unit{60, 300, "min"},        Unit{3600, 10800, "h"},
                               Unit{86400, 3e5, "days"}, Unit{31557600, 1e8, "years"}};
constexpr std::array countUnits{Unit{1, 0, ""}, Unit{1e3, 1e5, "thousands"}, Unit{1e6, 1e7, "millions"},
                                Unit{1e9, 1e10, "billions"}, Unit{1e12, 1e13, "trillions"}};
constexpr std::array sizeUnits{Unit{1, 0, "bytes"}, Unit{0x1p10, 0x1p11, "KiB"}, Unit{0x1p20, 0x1p21, "MiB"},
                               Unit{0x1p30, 0x1p31, "GiB"}};

std::span<const Unit> unitsOf(Quantity quantity) {
    switch (quantity) {
    case Quantity::Time:
        return timeUnits;
    case Quantity::Size:
        return sizeUnits;
    case Quantity::Count:
        break;
    }
    return countUnits;
}

Unit unitFor(double value, Quantity quantity) {
    const std::span<const Unit> units = unitsOf(quantity);
    return *std::prev(std::ranges::upper_bound(units, std::max(value, 0.0), {}, &Unit::from));
}

} // namespace

double roundStep(double step) {
    const double decade = std::pow(10, std::floor(std::log10(step)));
    for (const double multiple : {1, 2, 5}) {
        if (multiple * decade >= step * (1 - 1e-9)) {
            return multiple * decade;
        }
    }
    return 10 * decade;
}

Axis linearAxis(double low, double high, Quantity quantity, const QString& name, int maxTicks) {
    const Unit unit = unitFor(high, quantity);
    const QString unitName = QString::fromUtf8(unit.name);
    Axis axis{low,
              high,
              name.isEmpty() || unitName.isEmpty() ? name + unitName : QString("%1 (%2)").arg(name, unitName),
              {}};
    const double minStep = quantity == Quantity::Count ? 1 : 0;
    const double step = roundStep(std::max((high - low) / maxTicks, minStep) / unit.size);
    const int decimals = std::max(0, static_cast<int>(-std::floor(std::log10(step) + 1e-9)));
    const auto first = static_cast<std::int64_t>(std::ceil(std::max(low, 0.0) / unit.size / step));
    for (std::int64_t index = first; static_cast<double>(index) * step * unit.size <= high; ++index) {
        const double shown = static_cast<double>(index) * step;
        axis.ticks.push_back({shown * unit.size, QLocale(QLocale::English).toString(shown, 'f', decimals)});
    }
    // One tick gives no scale.
    const bool tooFew = axis.ticks.size() < 2 && maxTicks < 8;
    return tooFew ? linearAxis(low, high, quantity, name, maxTicks + 1) : axis;
}

Axis probabilityAxis(int lowestExponent, const QString& title, int maxTicks) {
    Axis axis{static_cast<double>(lowestExponent), 0, title, {}};
    const int step = divideRoundingUp(-lowestExponent, std::max(1, maxTicks - 1));
    for (int exponent = lowestExponent / step * step; exponent <= 0; exponent += step) {
        axis.ticks.push_back({static_cast<double>(exponent),
                              exponent >= -4 ? toQString(formatNumber(std::pow(10, exponent + 2))) + '%'
                                             : QString("1e%1").arg(exponent)});
    }
    return axis;
}

} // namespace stallscope::ui
