#pragma once

#include "core/design/shortlist_trial.h"

/// A shortlist's figures in words, the same in the window, the report and on the command line.
namespace stallscope {

struct ShortlistTable {
    std::vector<std::string> titles;
    /// One for each design, those that are still to be simulated too.
    std::vector<std::vector<std::string>> rows;
};

/// Name, cost, power, delivered rate, slowdown, p99 step, goodput, loss budget and cost of work. A slowdown
/// that meets the target has a tick, and one that ties with the recommended design's an equals sign.
ShortlistTable tabulateShortlist(const ShortlistTrial& trial, std::size_t workload);
/// What the columns mean.
std::string explainShortlistTable(const ShortlistTrial& trial);

/// The cheapest that meets the target, or else the fastest. All designs must have their figures.
std::size_t recommendedDesign(const ShortlistTrial& trial);
std::string describeRecommendation(const ShortlistTrial& trial);
/// The user's, or else one that the requirements give.
std::string questionOf(const ShortlistTrial& trial);
/// Where the designs differ in more than their networks, or cannot run. In sentences.
std::vector<std::string> notesOnShortlist(const ShortlistTrial& trial);

} // namespace stallscope
