#include "core/review/sweep_axis.h"

#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/scenario/parameters/value_text.h"

#include <cmath>

namespace stallscope {
namespace {

/// A value moves by at most this share of the gap between values to become round, so none passes another.
constexpr double roundingReach = 0.3;

bool takesWholeNumbers(const Parameter& parameter) {
    return parameter.kind == ValueKind::Count || parameter.kind == ValueKind::Size;
}

bool takesNumbers(const Parameter& parameter) {
    return takesWholeNumbers(parameter) || parameter.kind == ValueKind::Number ||
           parameter.kind == ValueKind::Probability;
}

/// The number between the ends with the fewest digits.
double roundestBetween(double low, double high, bool inBinary) {
    for (auto power = static_cast<int>(std::ceil(inBinary ? std::log2(high) : std::log10(high)));; --power) {
        const double digits = std::round((low + high) / 2 / std::pow(inBinary ? 2 : 10, power));
        const double number = inBinary ? std::ldexp(digits, power) : shiftDecimalPoint(digits, power);
        if ((number >= low && number <= high) || digits > 1e15) {
            return number;
        }
    }
}

std::vector<Value> spreadValues(const Parameter& parameter, double low, double high, int count) {
    const bool byRatio = spacesByRatio(parameter, low, high);
    const auto at = [&](double place) {
        const double share = place / (count - 1);
        return byRatio ? std::exp(std::lerp(std::log(low), std::log(high), share))
                       : std::lerp(low, high, share);
    };
    std::vector<Value> values{low};
    for (int index = 1; index < count - 1; ++index) {
        const double number = roundestBetween(at(index - roundingReach), at(index + roundingReach),
                                              countsInDoublings(parameter, low, high));
        values.emplace_back(takesWholeNumbers(parameter) ? std::round(number) : number);
    }
    values.emplace_back(high);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

Value readAllowedValue(const Setting& setting, std::string_view text) {
    Value value = parseValue(setting, trimmed(text));
    setting.check(value);
    return value;
}

std::vector<Value> readValueRange(const Setting& setting, std::string_view text, int count) {
    const std::size_t dots = text.find("..");
    const std::size_t mark = text.find('@', dots);
    if (mark != std::string_view::npos) {
        const std::string_view typed = trimmed(text.substr(mark + 1));
        const bool isDigits = typed.find_first_not_of("0123456789") == std::string_view::npos;
        const double given = isDigits ? readCount(typed).value_or(0) : 0;
        if (given < 2 || given > maxSweepValues) {
            throw InputError(setting.path(), inQuotes(typed) + " after @ is not allowed; use 2 to " +
                                                 formatCount(maxSweepValues, "value"));
        }
        count = static_cast<int>(given);
    }
    const Value from = readAllowedValue(setting, text.substr(0, dots));
    const Value to = readAllowedValue(setting, text.substr(0, mark).substr(dots + 2));
    const auto* low = std::get_if<double>(&from);
    const auto* high = std::get_if<double>(&to);
    if (low == nullptr || high == nullptr || *low >= *high) {
        throw InputError(setting.path(),
                         inQuotes(text) + " is not a range; write LOW..HIGH, the lower number first");
    }
    return spreadValues(*setting.parameter, *low, *high, count);
}

std::vector<Value> readValueList(const Setting& setting, std::string_view text) {
    const char separator = text.find(';') == std::string_view::npos ? ',' : ';';
    std::vector<Value> values;
    for (const std::string_view item : split(text, separator)) {
        if (!values.empty() && item.size() > 1 && item[0] == '0' && item[1] >= '0' && item[1] <= '9') {
            throw InputError(setting.path(),
                             inQuotes(text) + " is ambiguous: commas separate the values, so write 4096 for "
                                              "4,096, or separate them with semicolons");
        }
        if (trimmed(item).empty()) {
            continue;
        }
        values.push_back(readAllowedValue(setting, item));
        if (std::ranges::count(values, values.back()) > 1) {
            throw InputError(setting.path(), inQuotes(trimmed(item)) + " is listed twice");
        }
        if (values.size() > maxSweepValues) {
            throw InputError(setting.path(),
                             "the list is over the limit of " + formatCount(maxSweepValues, "value"));
        }
    }
    if (values.empty()) {
        throw InputError(setting.path(), "there is no value to sweep; list some, separated by commas");
    }
    return values;
}

Range usualRange(const Setting& setting, const Scenario& scenario) {
    const Parameter& parameter = *setting.parameter;
    if (parameter.key == "fabric.gpus") {
        return {8, std::max(4096.0, static_cast<double>(scenario.fabric.gpus))};
    }
    if (parameter.key == "loss.rate") {
        // By unit, from harmless to crippling. FEC makes that a narrow cliff.
        constexpr std::array<Range, 4> ranges{{{1e-9, 1e-2}, {1e-9, 1e-2}, {1e-14, 1e-7}, {1e-4, 1e-3}}};
        return ranges.at(static_cast<std::size_t>(scenario.loss.per));
    }
    if (parameter.key == "jobs.#.gpus") {
        return {1, std::max(2.0, static_cast<double>(scenario.fabric.gpus))};
    }
    if (parameter.slider.high > parameter.slider.low) {
        return parameter.slider;
    }
    const Value now = setting.valueIn(scenario);
    const auto* number = std::get_if<double>(&now);
    if (number == nullptr || *number <= 0) {
        return parameter.usual.high > 0 ? parameter.usual : parameter.allowed;
    }
    const double low = takesWholeNumbers(parameter) ? std::ceil(*number / 4) : *number / 4;
    return {std::max(low, parameter.allowed.low), std::min(*number * 4, parameter.allowed.high)};
}

} // namespace

bool spacesByRatio(const Parameter& parameter, double low, double high) {
    return low > 0 && (parameter.scale == Scale::Logarithmic || high >= 100 * low);
}

bool countsInDoublings(const Parameter& parameter, double low, double high) {
    int exponent = 0;
    return takesWholeNumbers(parameter) && spacesByRatio(parameter, low, high) &&
           std::frexp(low, &exponent) == 0.5 && std::frexp(high, &exponent) == 0.5;
}

std::string usualSweepValues(const Setting& setting, const Scenario& scenario) {
    const Parameter& parameter = *setting.parameter;
    if (takesNumbers(parameter)) {
        const Range range = usualRange(setting, scenario);
        return formatValue(parameter, range.low) + " .. " + formatValue(parameter, range.high);
    }
    std::vector<std::string> names;
    for (const Choice& choice : parameter.offeredChoices()) {
        names.emplace_back(choice.name);
    }
    return parameter.kind == ValueKind::Flag ? "off, on" : join(names, ", ");
}

SweepAxis readSweepAxis(const Setting& setting, std::string_view text, const Scenario& scenario, int count) {
    if (!setting.existsIn(scenario)) {
        throw InputError(setting.path(), "the scenario has no such job, collective or fault to sweep");
    }
    if (setting.parameter->kind == ValueKind::GpuList) {
        throw InputError(setting.path(), "a list of GPUs cannot be swept; sweep the job's gpus or placement");
    }
    const std::string values =
        trimmed(text).empty() ? usualSweepValues(setting, scenario) : std::string(text);
    const bool isRange = takesNumbers(*setting.parameter) && values.find("..") != std::string::npos;
    return {setting, isRange ? readValueRange(setting, values, count) : readValueList(setting, values)};
}

} // namespace stallscope
