#pragma once

#include "core/imports/text/text_lines.h"

#include <cstdint>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace stallscope {

/// What a column, or an event of a trace, times.
enum class TimedWork { Compute, Communication, Waiting };

/// By words in its name, such as "all_reduce" or "barrier". Anything else computes.
TimedWork workNamed(std::string_view name);

/// Times by rank and step, as a file gives them.
struct TimingSheet {
    struct Cell {
        /// In seconds.
        double compute = 0;
        double communication = 0;
    };

    /// Throws InputError past the limits.
    Cell& cellAt(const std::string& rank, std::int64_t step);
    /// Takes in another file's times. Throws InputError where both have one for a rank and step.
    void add(const TimingSheet& other, const std::string& fileName);

    /// A rank's name is its id, or its parts: "5", "dp_rank 0, pp_rank 3".
    std::map<std::string, std::map<std::int64_t, Cell>> ranks;
    std::vector<std::string> assumptions;
    /// False for the trace of one process that does not tell its rank. Among others, its file then names it.
    bool namesItsRanks = true;

private:
    std::size_t cells_ = 0;
};

/// Each format has a cheap test and a reader, which throws InputError.
bool looksLikeTimingTable(const TextLines& lines);
TimingSheet readTimingTable(const TextLines& lines);

/// The start of the text is enough.
bool looksLikeChromeTrace(std::string_view text);
TimingSheet readChromeTrace(std::string_view text, const std::stop_token& stop);

} // namespace stallscope
