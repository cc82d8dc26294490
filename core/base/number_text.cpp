#include "core/base/number_text.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <string>

namespace stallscope {
namespace {

enum class Expected { WholeNumber, AnyNumber, DecimalComma };

struct Measure {
    double value = 0;
    std::string unit;
};

struct Unit {
    std::string_view name;
    int exponent = 0;
    double factor = 1;
};

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

/// True for "1,234,567" with a comma: one to three digits, then groups of three.
bool isGrouped(std::string_view digits, char mark) {
    const std::vector<std::string_view> groups = split(digits, mark);
    const auto isFull = [](std::string_view group) {
        return group.size() == 3 && std::ranges::all_of(group, isDigit);
    };
    return groups.size() > 1 && !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
           std::ranges::all_of(groups[0], isDigit) && std::all_of(groups.begin() + 1, groups.end(), isFull);
}

/// Removes thousands marks and turns a decimal comma into a point.
std::string inPlainDigits(std::string digits, Expected expected) {
    const bool hasOneMark = std::ranges::count_if(digits, [](char letter) { return !isDigit(letter); }) == 1;
    if (hasOneMark && expected == Expected::AnyNumber && isGrouped(digits, ',')) {
        throw AmbiguousNumber{"the comma may mark thousands or decimals; remove it or use a point"};
    }
    if (hasOneMark && expected == Expected::WholeNumber && isGrouped(digits, '.')) {
        throw AmbiguousNumber{"the point may mark thousands or decimals; leave it out"};
    }
    for (const char mark : {',', ' ', '\'', '_', '.'}) {
        const std::size_t wholeEnd = std::min(digits.find(mark == '.' ? ',' : '.'), digits.size());
        std::string whole = digits.substr(0, wholeEnd);
        const bool isDecimalMark =
            hasOneMark && (mark == '.' || (mark == ',' && expected == Expected::DecimalComma));
        if (isGrouped(whole, mark) && !isDecimalMark) {
            std::erase(whole, mark);
            digits.replace(0, wholeEnd, whole);
        }
    }
    std::ranges::replace(digits, ',', '.');
    return digits;
}

std::string withPlainSigns(std::string_view text) {
    constexpr std::array<std::array<std::string_view, 2>, 5> swaps{
        {{"\u00a0", " "}, {"\u202f", " "}, {"\u2212", "-"}, {"\u00b5", "u"}, {"\u03bc", "u"}}};
    std::string plain(trimmed(text));
    for (const auto& swap : swaps) {
        for (std::size_t at = plain.find(swap[0]); at != std::string::npos; at = plain.find(swap[0], at)) {
            plain.replace(at, swap[0].size(), swap[1]);
        }
    }
    return plain;
}

std::optional<Measure> readMeasure(std::string_view typed, Expected withoutUnit) {
    constexpr std::size_t longestNumber = 400;
    if (typed.size() > longestNumber) {
        return std::nullopt;
    }
    const std::string text = withPlainSigns(typed);
    const std::size_t start = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
    const std::size_t digitsEnd = std::min(text.find_first_not_of("0123456789.,' _", start), text.size());
    std::size_t end = digitsEnd;
    if (end < text.size() && (text[end] == 'e' || text[end] == 'E')) {
        end = std::min(text.find_first_not_of("0123456789+-", end + 1), text.size());
    }
    const std::string unit(trimmed(text.substr(end)));
    const bool isBare = unit.empty() && end == digitsEnd;
    const std::string digits =
        inPlainDigits(std::string(trimmed(text.substr(start, digitsEnd - start))),
                      isBare || withoutUnit != Expected::WholeNumber ? withoutUnit : Expected::AnyNumber);
    const std::optional<double> value = readPlainNumber(digits + text.substr(digitsEnd, end - digitsEnd));
    if (!value) {
        return std::nullopt;
    }
    return Measure{text.starts_with('-') ? -*value : *value, unit};
}

std::optional<double> inUnits(const std::optional<Measure>& measure, std::span<const Unit> units,
                              int exponent = 0) {
    if (!measure) {
        return std::nullopt;
    }
    if (measure->unit.empty()) {
        return measure->value;
    }
    const auto unit = std::ranges::find(units, lowerCase(measure->unit), &Unit::name);
    if (unit == units.end()) {
        return std::nullopt;
    }
    return shiftDecimalPoint(measure->value, unit->exponent - exponent) * unit->factor;
}

std::optional<double> quotient(std::optional<double> above, std::optional<double> below) {
    return above && below && *below > 0 ? std::optional(*above / *below) : std::nullopt;
}

} // namespace

std::string AmbiguousNumber::problemWith(std::string_view text) const {
    return inQuotes(text) + " is ambiguous: " + std::string(reason);
}

std::optional<std::uint32_t> readIndex(std::string_view digits) {
    std::uint32_t index = 0;
    const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), index);
    return read.ec == std::errc{} && read.ptr == digits.data() + digits.size() ? std::optional(index)
                                                                               : std::nullopt;
}

std::optional<double> readPlainNumber(std::string_view text) {
    double value = 0;
    const auto read = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool isWhole = read.ec == std::errc{} && read.ptr == text.data() + text.size();
    return isWhole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<double> readCount(std::string_view text) {
    return inUnits(readMeasure(text, Expected::WholeNumber), {});
}

std::optional<double> readLargeCount(std::string_view text) {
    constexpr std::array units{Unit{"k", 3}, Unit{"m", 6}, Unit{"b", 9}, Unit{"t", 12}};
    return inUnits(readMeasure(text, Expected::WholeNumber), units);
}

std::optional<double> readDecimal(std::string_view text, LoneComma comma) {
    // Nearly all of a large table's cells are plain.
    if (const std::optional<double> plain = readPlainNumber(text)) {
        return plain;
    }
    return inUnits(
        readMeasure(text, comma == LoneComma::IsDecimal ? Expected::DecimalComma : Expected::AnyNumber), {});
}

std::optional<double> readNumber(std::string_view text) {
    if (const std::vector<std::string_view> sides = split(text, ':'); sides.size() == 2) {
        return quotient(readNumber(sides[0]), readNumber(sides[1]));
    }
    constexpr std::array units{Unit{"%", -2}, Unit{"x"}, Unit{"×"}};
    return inUnits(readMeasure(text, Expected::AnyNumber), units);
}

std::optional<double> readProbability(std::string_view text) {
    const std::string lower = lowerCase(text);
    for (const std::string_view word : {" in ", "/"}) {
        if (const std::size_t at = lower.find(word); at != std::string::npos) {
            return quotient(readCount(text.substr(0, at)), readCount(text.substr(at + word.size())));
        }
    }
    constexpr std::array units{Unit{"%", -2}, Unit{"‰", -3}, Unit{"ppm", -6}};
    return inUnits(readMeasure(text, Expected::AnyNumber), units);
}

std::optional<double> readSize(std::string_view text) {
    constexpr std::array units{Unit{"b"},
                               Unit{"bytes"},
                               Unit{"kb", 3},
                               Unit{"mb", 6},
                               Unit{"gb", 9},
                               Unit{"tb", 12},
                               Unit{"kib", 0, 1024},
                               Unit{"mib", 0, 0x1p20},
                               Unit{"gib", 0, 0x1p30},
                               Unit{"tib", 0, 0x1p40}};
    const std::optional<Measure> measure = readMeasure(text, Expected::WholeNumber);
    if (measure && measure->unit.size() == 1 && measure->unit.find_first_of("kKmMgGtT") == 0) {
        throw AmbiguousNumber{"the unit may be binary or decimal; write it in full, as GiB or GB"};
    }
    const std::optional<double> bytes = inUnits(measure, units);
    return bytes && !measure->unit.empty() ? std::round(*bytes) : bytes;
}

std::optional<double> readRate(std::string_view text) {
    constexpr std::array units{Unit{"m", -3}, Unit{"mbps", -3}, Unit{"mb/s", -3}, Unit{"mbit/s", -3},
                               Unit{"g"},     Unit{"gbps"},     Unit{"gb/s"},     Unit{"gbit/s"},
                               Unit{"gbe"},   Unit{"t", 3},     Unit{"tbps", 3},  Unit{"tb/s", 3}};
    const std::optional<Measure> measure = readMeasure(text, Expected::AnyNumber);
    const std::optional<double> rate = inUnits(measure, units);
    const bool inBytes = rate && (measure->unit.ends_with("B/s") || measure->unit.ends_with("Bps"));
    return inBytes ? *rate * 8 : rate;
}

std::optional<double> readTime(std::string_view text, int exponent) {
    constexpr std::array units{Unit{"ns", -9},      Unit{"us", -6},        Unit{"ms", -3},
                               Unit{"s"},           Unit{"min", 0, 60},    Unit{"h", 0, 3600},
                               Unit{"d", 0, 86400}, Unit{"day", 0, 86400}, Unit{"days", 0, 86400}};
    return inUnits(readMeasure(text, Expected::AnyNumber), units, exponent);
}

double shiftDecimalPoint(double value, int exponent) {
    std::array<char, 32> buffer{};
    char* end =
        std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, std::chars_format::scientific).ptr;
    const std::string text(buffer.data(), end);
    const std::size_t mark = text.find('e');
    if (mark == std::string::npos) {
        return value;
    }
    const std::string shifted =
        text.substr(0, mark + 1) + std::to_string(std::stoi(text.substr(mark + 1)) + exponent);
    return readPlainNumber(shifted).value_or(value * std::pow(10.0, exponent));
}

} // namespace stallscope
