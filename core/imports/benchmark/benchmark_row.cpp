#include "core/imports/benchmark/benchmark_row.h"

#include "core/base/number_text.h"

#include <cmath>

namespace stallscope {
namespace {

bool isCount(std::string_view word) {
    return !word.empty() && word.size() < 16 &&
           word.find_first_not_of("0123456789") == std::string_view::npos;
}

bool isWord(std::string_view word) {
    return std::isalpha(static_cast<unsigned char>(word.front())) != 0;
}

/// The time is the first number that agrees with the size and the bandwidth after it, to the printed digits.
std::optional<BenchmarkRow> figuresAt(const LogWords& words, std::size_t at, bool hasHostTime) {
    const double size = *readPlainNumber(words[0]);
    const std::optional<double> time = readPlainNumber(words[at]);
    const std::optional<double> algorithm = readPlainNumber(words[at + 1]);
    const std::optional<double> bus = readPlainNumber(words[at + 2]);
    if (!(time > 0.0 && algorithm >= 0.0 && bus >= 0.0)) {
        return std::nullopt;
    }
    BenchmarkRow row{Bytes{static_cast<std::int64_t>(size)}, Microseconds{*time}, *algorithm, *bus};
    if (hasHostTime) {
        row.time = Microseconds{std::max(*time, *algorithm > 0 ? size / *algorithm / 1e3 : 0)};
        return row;
    }
    const bool agrees = std::abs(size / *time / 1e3 - *algorithm) <= 0.006 + 0.06 * *algorithm;
    return agrees ? std::optional(row) : std::nullopt;
}

} // namespace

BenchmarkColumns BenchmarkColumns::of(const LogWords& heading) {
    BenchmarkColumns columns{std::ranges::count(heading, "redop") > 0,
                             std::ranges::count(heading, "cputime") > 0};
    const auto first = std::ranges::find(heading, "busbw");
    if (const auto second = std::find(first + 1, heading.end(), "busbw"); second != heading.end()) {
        columns.perPlacement = second - first;
    }
    return columns;
}

bool beginsRow(const LogWords& words) {
    return words.size() >= 3 && isCount(words[0]) && isCount(words[1]) && isWord(words[2]);
}

std::optional<ReadRow> readRow(const LogWords& words, const BenchmarkColumns& columns) {
    // Every release that can print the host's time has both optional columns.
    constexpr std::size_t lastPlaceOfTime = 5;
    for (std::size_t at = columns.hasHostTime ? lastPlaceOfTime : 3;
         at + 2 < words.size() && at <= lastPlaceOfTime; ++at) {
        if (const std::optional<BenchmarkRow> figures = figuresAt(words, at, columns.hasHostTime)) {
            const auto isChecked = [&](std::size_t place) {
                return place < words.size() && words[place] != "N/A";
            };
            const std::size_t inPlace = at + 3 + columns.perPlacement;
            return ReadRow{*figures, isWord(words[3]) ? words[3] : "", columns.hasReduction,
                           isChecked(at + 3) && inPlace < words.size() && !isChecked(inPlace),
                           isChecked(inPlace)};
        }
    }
    return std::nullopt;
}

// The ratio is 2(n − 1)/n for an all-reduce, (n − 1)/n for the collectives on shards, and 1 for the rest.
std::string inferCollective(const ReadRow& row, std::optional<int> ranks) {
    const BenchmarkRow& figures = row.figures;
    if (figures.algorithmBandwidth < 0.5) {
        return {};
    }
    const double factor = figures.busBandwidth / figures.algorithmBandwidth;
    const bool reduces = !row.reduction.empty() && row.reduction != "none";
    if (factor > 1.1) {
        return "all_reduce";
    }
    const double rounding = 0.011 / figures.algorithmBandwidth;
    if (factor > 1 - rounding || (ranks && std::abs(factor - (1 - 1.0 / *ranks)) > rounding + 0.01)) {
        return {};
    }
    if (reduces) {
        return "reduce_scatter";
    }
    if (row.isCheckedOnlyOutOfPlace || (row.hasReductionColumn && row.reduction.empty())) {
        return "alltoall";
    }
    return row.isCheckedInPlace ? "all_gather" : "";
}

std::optional<int> inferRanks(const BenchmarkRow& row) {
    if (row.busBandwidth >= 2 * row.algorithmBandwidth) {
        return std::nullopt;
    }
    const double ranks = 2 / (2 - row.busBandwidth / row.algorithmBandwidth);
    const bool isClear = ranks * ranks * 0.015 / row.algorithmBandwidth < 1 && ranks < maxGpus;
    return isClear ? std::optional(static_cast<int>(std::lround(ranks))) : std::nullopt;
}

} // namespace stallscope
