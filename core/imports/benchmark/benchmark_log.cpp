#include "core/imports/benchmark/benchmark_log.h"

#include "core/base/format.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/imports/benchmark/log_noise.h"
#include "core/imports/benchmark/rank_listing.h"

#include <array>
#include <utility>

namespace stallscope {
namespace {

constexpr std::size_t maxTables = 1000;
constexpr std::size_t maxRows = 100'000;

class LogReader {
public:
    void read(const TextLine& line) {
        const CleanLine clean = withoutNoise(line.text);
        noteMessage(clean);
        const LogWords& words = clean.words;
        // A message may have broken a row in two.
        if (!broken_.empty() && !words.empty() && !beginsRow(words) && !words.front().starts_with('#')) {
            broken_.insert(broken_.end(), words.begin(), words.end());
        } else if (beginsRow(words)) {
            finishBroken();
            broken_ = words;
            brokenAt_ = line;
        } else if (!line.withErrorPlace([&] { return listing_.read(words); })) {
            readHeading(words);
        }
        if (const std::optional<ReadRow> row = broken_.empty() ? std::nullopt : readRow(broken_, columns_)) {
            addRow(*row);
            broken_.clear();
        }
    }

    BenchmarkLog finish() {
        if (log_.tables.empty()) {
            finishBroken();
            throw InputError({}, "the nccl-tests log has no row of results; the test may have failed");
        }
        log_.ranks = log_.ranks ? log_.ranks : ranksInMessages_;
        for (std::size_t index = 0; index < log_.tables.size(); ++index) {
            BenchmarkTable& table = log_.tables[index];
            if (table.collective.empty()) {
                table.collective = inferCollective(largest_[index], log_.ranks);
                table.isInferred = !table.collective.empty();
            }
            if (!log_.ranks && table.collective == "all_reduce") {
                log_.ranks = inferRanks(table.largest());
            }
        }
        log_.nodes = log_.nodes ? log_.nodes : nodesInMessages_;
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

    void noteMessage(const CleanLine& clean) {
        if (!clean.host.empty()) {
            talkingHosts_.insert(clean.host);
        }
        for (std::size_t at = 0; at + 1 < clean.message.size() && !log_.ranks; ++at) {
            const std::string key = lowerCase(clean.message[at]);
            if (const std::optional<std::uint32_t> count = readIndex(clean.message[at + 1]);
                count > 0U && key == "nranks") {
                ranksInMessages_ = std::max(ranksInMessages_.value_or(1), checkedRanks(*count));
            } else if (count > 0U && count <= std::uint32_t{maxGpus} && key == "nnodes") {
                nodesInMessages_ = std::max(nodesInMessages_.value_or(1), static_cast<int>(*count));
            }
        }
    }

    void readHeading(const LogWords& words) {
        const auto has = [&](std::string_view word) { return std::ranges::find(words, word) != words.end(); };
        const bool concludes = has("concluded:");
        for (const std::string_view word : words) {
            if (const std::size_t end = word.find("_perf"); end != std::string_view::npos && !concludes) {
                const std::size_t begin = word.find_last_of("/=\"'", end) + 1;
                announced_ = lowerCase(word.substr(begin, end - begin));
            }
        }
        if (has("busbw")) {
            finishBroken();
            inTable_ = true;
            followsHeading_ = true;
            columns_ = BenchmarkColumns::of(words);
        } else if (has("Avg")) {
            finishBroken();
            inTable_ = false;
        } else if (has("bounds") && has("FAILED") && !log_.tables.empty()) {
            log_.tables.back().hasWrongResults = true;
        } else if (has("nThread")) {
            // The program before may have failed after its Rank lines.
            listing_ = {};
        }
    }

    void takeListing() {
        const RankListing listing = std::exchange(listing_, {});
        if (listing.isEmpty()) {
            return;
        }
        if (log_.ranks && log_.ranks != listing.ranks()) {
            throw InputError({}, "its tables have different numbers of ranks, " + formatCount(*log_.ranks) +
                                     " and " + formatCount(listing.ranks()) +
                                     "; give each job's output on its own");
        }
        log_.ranks = listing.ranks();
        log_.nodes = listing.nodes();
        log_.groups = listing.groups();
        log_.gpu = listing.gpu();
    }

    void addRow(const ReadRow& row) {
        const bool followsHeading = std::exchange(followsHeading_, false);
        if (followsHeading || row.figures.size.count < log_.tables.back().largest().size.count) {
            // Under one heading, a program goes through the sizes for each type, operation and root.
            const bool isSameProgram = !followsHeading && inTable_ && announced_.empty();
            takeListing();
            log_.tables.push_back(
                {isSameProgram ? log_.tables.back().collective : std::exchange(announced_, {})});
            largest_.emplace_back();
        }
        if (log_.tables.size() > maxTables || ++rows_ > maxRows) {
            throw InputError({}, "the log is over the limits of " + formatCount(maxTables, "table") +
                                     " and " + formatCount(maxRows, "row"));
        }
        log_.tables.back().rows.push_back(row.figures);
        largest_.back() = row;
    }

    BenchmarkLog log_;
    /// By table.
    std::vector<ReadRow> largest_;
    RankListing listing_;
    BenchmarkColumns columns_;
    std::optional<int> ranksInMessages_;
    std::optional<int> nodesInMessages_;
    std::set<std::string_view> talkingHosts_;
    std::string announced_;
    LogWords broken_;
    TextLine brokenAt_;
    std::size_t rows_ = 0;
    bool inTable_ = false;
    bool followsHeading_ = true;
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
        const LogWords words = has("float") || has("double") || has("half") || has("int")
                                   ? withoutNoise(line.text).words
                                   : LogWords();
        return beginsRow(words) && readRow(words, {});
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
