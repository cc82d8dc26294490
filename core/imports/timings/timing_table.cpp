#include "core/base/encoding.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/imports/text/csv_cells.h"
#include "core/imports/timings/timing_sheet.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace stallscope {
namespace {

enum class Role { Ignored, Step, RankPart, Phase, Time, Total, TimeOfRank, TimeOfStep };

struct Column {
    std::string title;
    Role role = Role::Ignored;
    /// The seconds in its unit. Unset where the title has none.
    std::optional<double> unit;
    /// Of a column for one rank or one step.
    std::uint32_t number = 0;
};

/// "Forward (ms)" is {"forward", "ms"}, and "rank12" {"rank", "12"}.
std::vector<std::string> wordsOfTitle(std::string_view title) {
    std::vector<std::string> words{""};
    for (const char letter : lowerCase(title.substr(0, 200))) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool separates = byte < 0x80 && std::isalnum(byte) == 0;
        const std::string& last = words.back();
        if (!last.empty() &&
            (separates || (std::isdigit(byte) != 0) != (last.back() >= '0' && last.back() <= '9'))) {
            words.emplace_back();
        }
        words.back().append(separates ? 0 : 1, letter);
    }
    std::erase(words, "");
    return words;
}

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

std::optional<double> secondsIn(std::string_view word) {
    if (isOneOf(word, {"s", "sec", "secs", "seconds"})) {
        return 1;
    }
    if (isOneOf(word, {"ms", "msec", "millis", "milliseconds"})) {
        return 1e-3;
    }
    // With the µ of another encoding, the column counts as a time, and so is refused and not left out.
    const bool isGarbled = !isUtf8(word) &&
                           isOneOf(word.substr(std::min(word.find('s'), word.size())), {"s", "sec"}) &&
                           word.find('s') <= 2;
    if (isGarbled || isOneOf(word, {"us", "µs", "μs", "usec", "micros", "microseconds"})) {
        return 1e-6;
    }
    return isOneOf(word, {"ns", "nanos", "nanoseconds"}) ? std::optional(1e-9) : std::nullopt;
}

bool namesStep(std::string_view word) {
    return isOneOf(word, {"step", "iteration", "iter", "batch"});
}

bool namesRank(std::string_view word) {
    return word.ends_with("rank") ||
           isOneOf(word, {"gpu", "worker", "host", "hostname", "node", "device", "pid", "dp", "pp", "tp"});
}

Role roleOfTime(const std::vector<std::string>& words, bool hasUnit) {
    const std::string all = join(words, "");
    if (containsAny(all, {"stamp", "start", "begin", "per", "date"}) &&
        !containsAny(all, {"perstep", "periter"})) {
        return Role::Ignored;
    }
    if (containsAny(all, {"total", "elapsed", "wall"}) ||
        (namesStep(words.front()) && (hasUnit || containsAny(all, {"time", "dur"})))) {
        return Role::Total;
    }
    const bool isTime =
        containsAny(all, {"time", "dur", "latency", "comput", "forward", "backward", "fwd", "bwd", "optim"});
    return hasUnit || isTime || workNamed(all) != TimedWork::Compute ? Role::Time : Role::Ignored;
}

Column columnCalled(const std::string& title) {
    Column column{title};
    std::vector<std::string> words = wordsOfTitle(title);
    if (!words.empty() && (column.unit = secondsIn(words.back()))) {
        words.pop_back();
    }
    if (words.empty()) {
        column.role = column.unit ? Role::Time : Role::Ignored;
        return column;
    }
    const bool endsInId =
        words.size() > 1 && isOneOf(words.back(), {"id", "idx", "index", "no", "num", "number", "name"});
    const std::string& noun = words[words.size() - (endsInId ? 2 : 1)];
    const std::optional<std::uint32_t> number = readIndex(words.back());
    if (number && words.size() <= 2 && (words.size() == 1 || namesRank(words[0]) || namesStep(words[0]))) {
        column.role = namesStep(words[0]) ? Role::TimeOfStep : Role::TimeOfRank;
        column.number = *number;
    } else if (!column.unit && (namesStep(noun) || namesRank(noun)) &&
               std::ranges::count(words, "per") == 0) {
        column.role = namesStep(noun) ? Role::Step : Role::RankPart;
    } else if (!column.unit && isOneOf(noun, {"phase", "event", "op", "operation"})) {
        column.role = Role::Phase;
    } else {
        column.role = roleOfTime(words, column.unit.has_value());
    }
    return column;
}

struct Header {
    std::size_t line = 0;
    char separator = ',';
    std::vector<Column> columns;

    std::ptrdiff_t count(Role role) const { return std::ranges::count(columns, role, &Column::role); }
    void recast(Role from, Role to) {
        for (Column& column : columns) {
            column.role = column.role == from ? to : column.role;
        }
    }
};

/// Settles which of the three shapes the table has. False for none.
bool settleShape(Header& header) {
    const bool hasStep = header.count(Role::Step) > 0;
    const bool hasRank = header.count(Role::RankPart) > 0;
    if (hasStep && hasRank) {
        header.recast(Role::TimeOfRank, Role::Ignored);
        header.recast(Role::TimeOfStep, Role::Ignored);
        // A total would count its parts twice.
        const bool hasParts = std::ranges::any_of(header.columns, [](const Column& column) {
            return column.role == Role::Time && workNamed(column.title) == TimedWork::Compute;
        });
        header.recast(Role::Total, hasParts ? Role::Ignored : Role::Time);
        return header.count(Role::Time) > 0;
    }
    header.recast(Role::Time, Role::Ignored);
    header.recast(Role::Total, Role::Ignored);
    header.recast(hasRank ? Role::TimeOfRank : Role::TimeOfStep, hasRank ? Role::TimeOfStep : Role::Ignored);
    return (hasStep || hasRank) && header.count(hasRank ? Role::TimeOfStep : Role::TimeOfRank) > 1;
}

/// Title rows may stand above it.
std::optional<Header> findHeader(const TextLines& lines) {
    constexpr std::size_t maxTitleRows = 30;
    for (std::size_t line = 0; line < std::min(lines.size(), maxTitleRows); ++line) {
        for (const char separator : {',', ';', '\t', '|'}) {
            Header header{line, separator};
            std::ranges::transform(cellsOf(lines[line].untrimmed, separator),
                                   std::back_inserter(header.columns), columnCalled);
            if (settleShape(header)) {
                return header;
            }
        }
    }
    return std::nullopt;
}

class TableReader {
public:
    TableReader(const TextLines& lines, Header header) : header_(std::move(header)) {
        if (header_.count(Role::Step) > 1) {
            lines[header_.line].fail("several columns look like the step; keep one");
        }
        for (const Column& column : header_.columns) {
            if (column.role != Role::Ignored) {
                lines[header_.line].withErrorPlace([&] { requireUtf8(column.title); });
            }
        }
        const std::vector<std::string> titles = cellsOf(lines[header_.line].untrimmed, header_.separator);
        for (const TextLine& line : std::span(lines).subspan(header_.line + 1)) {
            std::vector<std::string> cells = cellsOf(line.untrimmed, header_.separator);
            if (!cells.empty() && !line.text.starts_with('#') && cells != titles) {
                line.withErrorPlace([&] { readRow(std::move(cells)); });
            }
        }
        dropStepsWithGaps();
        describeColumns();
    }

    TimingSheet sheet;

private:
    double numberAt(const std::string& cell, const Column& column) const {
        const std::optional<double> number = numberInCell(cell, header_.separator);
        if (!number || *number < 0 || *number > 1e15) {
            throw InputError(inQuotes(column.title), inQuotes(cell) + " is not a number from 0 to 1e15");
        }
        return *number;
    }

    /// A cell's own unit, as in "17 ms", goes before the column's.
    double secondsAt(const std::string& cell, const Column& column) const {
        const std::size_t end = cell.find_last_of("0123456789") + 1;
        const std::optional<double> unit = secondsIn(lowerCase(trimmed(std::string_view(cell).substr(end))));
        return numberAt(unit ? cell.substr(0, end) : cell, column) * unit.value_or(column.unit.value_or(1));
    }

    std::int64_t stepAt(const std::string& cell, const Column& column) const {
        const double number = numberAt(cell, column);
        if (number != std::floor(number)) {
            throw InputError(inQuotes(column.title), inQuotes(cell) + " is not a whole number");
        }
        return static_cast<std::int64_t>(number);
    }

    std::string rankPartAt(const std::string& cell, const Column& column) const {
        if (cell.empty()) {
            throw InputError(inQuotes(column.title), "the cell is empty");
        }
        const std::optional<double> number = readPlainNumber(cell);
        const bool isWhole = number && *number == std::floor(*number) && std::abs(*number) < 1e15;
        return (header_.count(Role::RankPart) > 1 ? column.title + " " : "") +
               (isWhole ? std::to_string(std::llround(*number)) : cell);
    }

    void readRow(std::vector<std::string> cells) {
        if (cells.size() > header_.columns.size()) {
            throw InputError({}, "the row has more cells than the header; with decimal commas, cells need "
                                 "quotes or semicolons");
        }
        cells.resize(header_.columns.size());
        std::vector<std::string> rank;
        std::int64_t step = 0;
        std::string phase;
        for (std::size_t at = 0; at < cells.size(); ++at) {
            const Column& column = header_.columns[at];
            if (column.role != Role::Ignored) {
                requireUtf8(cells[at]);
            }
            if (column.role == Role::Step) {
                step = stepAt(cells[at], column);
            } else if (column.role == Role::RankPart) {
                rank.push_back(rankPartAt(cells[at], column));
            } else if (column.role == Role::Phase) {
                phase = cells[at];
            }
        }
        const std::string name = join(rank, ", ");
        if (!rows_.emplace(name, step, phase).second) {
            throw InputError(
                {},
                "an earlier row has the same rank and step; a column that tells them apart may be missing");
        }
        for (std::size_t at = 0; at < cells.size(); ++at) {
            addTime(cells[at], header_.columns[at], name, step, phase);
        }
    }

    void addTime(const std::string& cell, const Column& column, const std::string& rank, std::int64_t step,
                 const std::string& phase) {
        if (column.role < Role::Time) {
            return;
        }
        const std::string name = column.role == Role::TimeOfRank ? std::to_string(column.number) : rank;
        step = column.role == Role::TimeOfStep ? column.number : step;
        if (cell.empty() || isOneOf(lowerCase(cell), {"nan", "na", "n/a", "null", "-"})) {
            gaps_.emplace_back(name, &column, step);
            return;
        }
        filled_.emplace(name, &column);
        const double seconds = secondsAt(cell, column);
        TimingSheet::Cell& times = sheet.cellAt(name, step);
        const TimedWork work = workNamed(column.title + " " + phase);
        times.compute += work == TimedWork::Compute ? seconds : 0;
        times.communication += work == TimedWork::Communication ? seconds : 0;
    }

    /// A sum that lacks a part would pass for a fast step. A part that a rank never has is no gap.
    void dropStepsWithGaps() {
        for (const auto& [rank, column, step] : gaps_) {
            if (filled_.contains({rank, column})) {
                sheet.ranks[rank].erase(step);
            }
        }
    }

    void describeColumns() {
        std::vector<std::string> ignored;
        bool lacksUnit = false;
        for (const Column& column : header_.columns) {
            if (column.role == Role::Ignored && !column.title.empty() && ignored.size() < 10) {
                ignored.push_back(inQuotes(column.title));
            }
            lacksUnit = lacksUnit || (column.role >= Role::Time && !column.unit);
        }
        if (!ignored.empty()) {
            sheet.assumptions.push_back("These columns are not read: " + join(ignored, ", ") + ".");
        }
        if (lacksUnit) {
            sheet.assumptions.emplace_back(
                "A time column with no unit in its name, such as _ms, is read as seconds.");
        }
    }

    Header header_;
    std::set<std::tuple<std::string, std::int64_t, std::string>> rows_;
    std::vector<std::tuple<std::string, const Column*, std::int64_t>> gaps_;
    std::set<std::pair<std::string, const Column*>> filled_;
};

} // namespace

bool looksLikeTimingTable(const TextLines& lines) {
    return findHeader(lines).has_value();
}

TimingSheet readTimingTable(const TextLines& lines) {
    return TableReader(lines, *findHeader(lines)).sheet;
}

} // namespace stallscope
