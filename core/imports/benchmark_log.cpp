#include "core/imports/benchmark_log.h"

#include "core/base/format.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/imports/log_noise.h"

#include <array>
#include <cmath>
#include <set>
#include <utility>

// A row is "size count type [redop] [root] time algbw busbw wrong", and then the last four again for in
// place. Which of the two optional columns there are depends on the release and the collective.
namespace stallscope {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::size_t mostTables = 1000;
constexpr std::size_t mostRows = 100'000;

struct ReadRow {
    BenchmarkRow figures;
    /// Empty where there is no such column, or it is blank.
    std::string_view reduction;
    /// An all-to-all cannot be checked in place.
    bool isCheckedOnlyOutOfPlace = false;
    bool isCheckedInPlace = false;
};

bool isCount(std::string_view word) {
    return !word.empty() && word.size() < 16 &&
           word.find_first_not_of("0123456789") == std::string_view::npos;
}

bool isWord(std::string_view word) {
    return std::isalpha(static_cast<unsigned char>(word.front())) != 0;
}

bool beginsRow(const Words& words) {
    return words.size() >= 3 && isCount(words[0]) && isCount(words[1]) && isWord(words[2]);
}

/// The time is the first number that agrees with the size and the bandwidth after it, to the printed digits.
std::optional<ReadRow> readRow(const Words& words) {
    const double size = *readPlainNumber(words[0]);
    for (std::size_t at = 3; at + 2 < words.size() && at < 6; ++at) {
        const std::optional<double> time = readPlainNumber(words[at]);
        const std::optional<double> algorithm = readPlainNumber(words[at + 1]);
        const std::optional<double> bus = readPlainNumber(words[at + 2]);
        if (time > 0.0 && algorithm >= 0.0 && bus >= 0.0 &&
            std::abs(size / *time / 1e3 - *algorithm) <= 0.006 + 0.06 * *algorithm) {
            const auto isChecked = [&](std::size_t place) {
                return place < words.size() && words[place] != "N/A";
            };
            return ReadRow{{Bytes{static_cast<std::int64_t>(size)}, Microseconds{*time}, *algorithm, *bus},
                           isWord(words[3]) ? words[3] : "",
                           isChecked(at + 3) && at + 7 < words.size() && !isChecked(at + 7),
                           isChecked(at + 7)};
        }
    }
    return std::nullopt;
}

/// By bus bandwidth over algorithm bandwidth: 2(n − 1)/n for an all-reduce, (n − 1)/n for the collectives on
/// shards, and 1 for the rest.
std::string inferCollective(const ReadRow& row, std::optional<int> ranks, bool hasReductionColumn) {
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
    if (row.isCheckedOnlyOutOfPlace || (hasReductionColumn && row.reduction.empty())) {
        return "alltoall";
    }
    return row.isCheckedInPlace ? "all_gather" : "";
}

class LogReader {
public:
    void read(const TextLine& line) {
        const CleanLine clean = withoutNoise(line.text);
        noteMessage(clean);
        const Words& words = clean.words;
        // A message may have broken a row in two.
        if (!broken_.empty() && !words.empty() && !beginsRow(words) && !words.front().starts_with('#')) {
            broken_.insert(broken_.end(), words.begin(), words.end());
        } else if (beginsRow(words)) {
            finishBroken();
            broken_ = words;
            brokenAt_ = line;
        } else {
            readHeading(words);
        }
        if (const std::optional<ReadRow> row = broken_.empty() ? std::nullopt : readRow(broken_)) {
            addRow(*row);
            broken_.clear();
        }
    }

    BenchmarkLog finish() {
        if (log_.tables.empty()) {
            finishBroken();
            throw InputError({}, "the nccl-tests log has no row of results; the test may have failed");
        }
        if (!hosts_.empty()) {
            log_.nodes = static_cast<int>(hosts_.size());
        }
        for (std::size_t index = 0; index < log_.tables.size(); ++index) {
            BenchmarkTable& table = log_.tables[index];
            if (table.collective.empty()) {
                table.collective = inferCollective(largest_[index], log_.ranks, reductionColumns_[index]);
                table.isInferred = !table.collective.empty();
            }
            inferRanks(table);
        }
        if (!log_.nodes && !talkingHosts_.empty() && log_.ranks &&
            *log_.ranks % std::ssize(talkingHosts_) == 0) {
            log_.nodes = static_cast<int>(talkingHosts_.size());
        }
        return std::move(log_);
    }

private:
    /// A log may end amid its last row, as when the job is killed. Anywhere else such a row is an error.
    void finishBroken() const {
        if (!broken_.empty() && (inTable_ || log_.tables.empty())) {
            brokenAt_.fail(inQuotes(brokenAt_.text) +
                           " has no time in µs that agrees with its size and bandwidth");
        }
    }

    void takeRanks(std::uint32_t count) {
        if (count > maxGpus) {
            throw InputError({}, "the log is over the limit of " + formatCount(maxGpus, "rank"));
        }
        log_.ranks = std::max(log_.ranks.value_or(1), static_cast<int>(count));
    }

    void noteMessage(const CleanLine& clean) {
        if (!clean.host.empty()) {
            talkingHosts_.insert(clean.host);
        }
        for (std::size_t at = 0; at + 1 < clean.message.size() && !hasRankLines_; ++at) {
            const std::string key = lowerCase(clean.message[at]);
            if (const std::optional<std::uint32_t> count = readIndex(clean.message[at + 1]);
                count > 0U && key == "nranks") {
                takeRanks(*count);
            } else if (count > 0U && count <= std::uint32_t{maxGpus} && key == "nnodes") {
                log_.nodes = std::max(log_.nodes.value_or(1), static_cast<int>(*count));
            }
        }
    }

    /// "# Rank 3 Group 0 Pid 71 on node1 device 3 [0x4e] NVIDIA H100"
    void readRankLine(const Words& words, std::uint32_t rank) {
        const auto host = std::ranges::find(words, "on");
        if (words.end() - host < 2) {
            return;
        }
        if (!std::exchange(hasRankLines_, true)) {
            log_.ranks.reset();
        }
        if (!log_.tables.empty() && (rank >= static_cast<std::uint32_t>(log_.ranks.value_or(maxGpus)))) {
            throw InputError({},
                             "its tables have different numbers of ranks; give each job's output on its own");
        }
        takeRanks(std::min<std::uint32_t>(rank, maxGpus) + 1);
        listedRanks_ = std::max(listedRanks_, static_cast<int>(rank) + 1);
        hosts_.insert(host[1]);
        const auto bus =
            std::find_if(host, words.end(), [](std::string_view word) { return word.ends_with(']'); });
        log_.gpu = bus == words.end() ? "" : join(std::vector<std::string>(bus + 1, words.end()), " ");
    }

    void readHeading(const Words& words) {
        for (const std::string_view word : words) {
            if (const std::size_t end = word.find("_perf");
                end != std::string_view::npos && std::ranges::count(words, "concluded:") == 0) {
                const std::size_t begin = word.find_last_of("/=\"'", end) + 1;
                announced_ = lowerCase(word.substr(begin, end - begin));
            }
        }
        if (words.size() > 2 && words[0] == "#" && words[1] == "Rank" && readIndex(words[2])) {
            readRankLine(words, *readIndex(words[2]));
        } else if (std::ranges::count(words, "busbw") > 0) {
            finishBroken();
            inTable_ = true;
            startsTable_ = true;
            hasReductionColumn_ = std::ranges::count(words, "redop") > 0;
        } else if (std::ranges::count(words, "Avg") > 0) {
            finishBroken();
            inTable_ = false;
        }
    }

    void addRow(const ReadRow& row) {
        if (std::exchange(startsTable_, false) ||
            row.figures.size.count < log_.tables.back().rows.back().size.count) {
            if (const int listed = std::exchange(listedRanks_, 0); listed > 0 && listed != log_.ranks) {
                throw InputError(
                    {}, "its tables have different numbers of ranks; give each job's output on its own");
            }
            log_.tables.push_back({std::exchange(announced_, {})});
            largest_.emplace_back();
            reductionColumns_.push_back(hasReductionColumn_);
        }
        if (log_.tables.size() > mostTables || ++rows_ > mostRows) {
            throw InputError({}, "the log is over the limits of " + formatCount(mostTables, "table") +
                                     " and " + formatCount(mostRows, "row"));
        }
        log_.tables.back().rows.push_back(row.figures);
        largest_.back() = row;
    }

    /// From an all-reduce's factor, as long as the printed digits tell n from n + 1.
    void inferRanks(const BenchmarkTable& table) {
        const BenchmarkRow& row = table.largest();
        if (!log_.ranks && table.collective == "all_reduce" &&
            row.busBandwidth < 2 * row.algorithmBandwidth) {
            const double ranks = 2 / (2 - row.busBandwidth / row.algorithmBandwidth);
            if (ranks * ranks * 0.015 / row.algorithmBandwidth < 1 && ranks < maxGpus) {
                takeRanks(static_cast<std::uint32_t>(std::lround(ranks)));
            }
        }
    }

    BenchmarkLog log_;
    /// By table.
    std::vector<ReadRow> largest_;
    std::vector<bool> reductionColumns_;
    std::set<std::string_view> hosts_;
    std::set<std::string_view> talkingHosts_;
    std::string announced_;
    Words broken_;
    TextLine brokenAt_;
    std::size_t rows_ = 0;
    int listedRanks_ = 0;
    bool hasRankLines_ = false;
    bool hasReductionColumn_ = false;
    bool inTable_ = false;
    bool startsTable_ = true;
};

} // namespace

std::optional<CollectiveKind> BenchmarkTable::kind() const {
    constexpr std::array kinds{std::pair("allreduce", CollectiveKind::AllReduce),
                               std::pair("allgather", CollectiveKind::AllGather),
                               std::pair("reducescatter", CollectiveKind::ReduceScatter),
                               std::pair("alltoall", CollectiveKind::AllToAll),
                               std::pair("broadcast", CollectiveKind::Broadcast),
                               std::pair("sendrecv", CollectiveKind::Shift)};
    for (const auto& [name, known] : kinds) {
        if (foldedName(collective) == name) {
            return known;
        }
    }
    return std::nullopt;
}

bool looksLikeBenchmarkLog(const TextLines& lines) {
    return std::ranges::any_of(lines, [](const TextLine& line) {
        const auto has = [&](std::string_view word) {
            return line.text.find(word) != std::string_view::npos;
        };
        if ((has("busbw") && has("#")) || has("# nThread")) {
            return true;
        }
        const Words words = has("float") || has("double") || has("half") || has("int")
                                ? withoutNoise(line.text).words
                                : Words();
        return beginsRow(words) && readRow(words);
    });
}

BenchmarkLog readBenchmarkLog(const TextLines& lines) {
    LogReader reader;
    for (const TextLine& line : lines) {
        reader.read(line);
    }
    return reader.finish();
}

} // namespace stallscope
