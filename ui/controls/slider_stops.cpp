#include "ui/controls/slider_stops.h"

#include "ui/plot/axis.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace stallscope::ui {
namespace {

constexpr double maxLinearStops = 100;

/// Dividing by an exact power of ten gives the same number as typing it does.
double decimal(double digits, int exponent) {
    return exponent < 0 ? digits / std::pow(10, -exponent) : digits * std::pow(10, exponent);
}

void addDecades(std::set<double>& stops, Range range, std::initializer_list<double> digits) {
    for (auto exponent = static_cast<int>(std::floor(std::log10(range.low))) - 1;
         decimal(1, exponent) <= range.high; ++exponent) {
        for (const double leading : digits) {
            stops.insert(decimal(leading, exponent));
        }
    }
}

void addOctaves(std::set<double>& stops, double first, double high, std::initializer_list<double> multiples) {
    for (int octave = 0; std::ldexp(first, octave) <= high; ++octave) {
        for (const double multiple : multiples) {
            stops.insert(std::ldexp(first * multiple, octave));
        }
    }
}

bool isPowerOfTwo(double value) {
    int exponent = 0;
    return std::frexp(value, &exponent) == 0.5;
}

/// The ends of the range tell whether people count the quantity in doublings or in decades.
std::set<double> logarithmicStops(const Parameter& parameter) {
    const Range range = parameter.slider;
    std::set<double> stops;
    if (parameter.kind == ValueKind::Size) {
        addOctaves(stops, 1, range.high, {1});
    } else if (range.low >= 1 && isPowerOfTwo(range.high / range.low)) {
        addOctaves(stops, range.low, range.high, {1, 1.5});
        if (range.high > 1000 * range.low) {
            addDecades(stops, {100, range.high}, {10});
        }
    } else {
        addDecades(stops, range, {1, 2, 5});
    }
    return stops;
}

std::set<double> linearStops(Range range) {
    const double step = roundStep((range.high - range.low) / maxLinearStops);
    const auto exponent = static_cast<int>(std::floor(std::log10(step)));
    const double digit = std::round(step / decimal(1, exponent));
    std::set<double> stops;
    for (auto index = std::llround(range.low / step); index <= std::llround(range.high / step); ++index) {
        stops.insert(decimal(static_cast<double>(index) * digit, exponent));
    }
    return stops;
}

} // namespace

std::vector<Value> sliderStops(const Parameter& parameter) {
    const Range range = parameter.slider;
    std::vector<Value> stops;
    if (range.high <= range.low) {
        return stops;
    }
    if (parameter.kind == ValueKind::Choice) {
        for (const Choice& choice : parameter.offeredChoices()) {
            stops.emplace_back(std::string(choice.name));
        }
        return stops;
    }
    const bool logarithmic = parameter.scale == Scale::Logarithmic;
    if (logarithmic && parameter.allowed.low <= 0) {
        stops.emplace_back(0.0);
    }
    std::set<double> numbers = logarithmic ? logarithmicStops(parameter) : linearStops(range);
    numbers.insert({range.low, range.high});
    const bool whole = parameter.kind == ValueKind::Count || parameter.kind == ValueKind::Size;
    for (const double number : numbers) {
        if (number >= range.low && number <= range.high && (!whole || number == std::floor(number))) {
            stops.emplace_back(number);
        }
    }
    return stops;
}

std::size_t nearestStop(const std::vector<Value>& stops, const Value& value, Scale scale) {
    const auto position = [scale](double number) {
        return scale == Scale::Linear ? number
                                      : std::log(std::max(number, std::numeric_limits<double>::min()));
    };
    const auto distance = [&](const Value& stop) {
        const auto* wanted = std::get_if<double>(&value);
        const auto* offered = std::get_if<double>(&stop);
        if (wanted && offered) {
            return std::abs(position(*wanted) - position(*offered));
        }
        return stop == value ? 0.0 : 1.0;
    };
    return std::ranges::min_element(stops, {}, distance) - stops.begin();
}

} // namespace stallscope::ui
