#pragma once

#include "core/review/input_differences.h"
#include "core/review/paired_difference.h"

namespace stallscope {

/// One figure before and after.
struct FigureChange {
    /// In JSON, with the unit of `a` and `b`: "step_p99_us"
    std::string key;
    std::string label;
    /// Unset where it does not apply.
    std::optional<double> a;
    std::optional<double> b;
    /// "38 ms", or "–"
    std::string aText;
    std::string bText;
    /// "−21%", "+8", "same", or empty when one side lacks the figure.
    std::string change;
};

enum class Better { Neither, A, B };

/// B against A, for one job.
struct Comparison {
    std::vector<InputDifference> inputs;
    /// Unset for a job that only B has. Its figures for A are unset then too.
    std::optional<std::size_t> jobInA;
    /// What `paired` is of: "JCT" or "request time"
    std::string measure;
    /// Unset when no run finishes in both.
    std::optional<PairedDifference> paired;
    bool sameSeed = true;
    /// Times, stall probability, failed runs and money.
    std::vector<FigureChange> figures;
    /// The network's cost and power, its parts and its bisection.
    std::vector<FigureChange> hardware;
    /// By failed runs where those clearly differ, and else by the paired difference.
    Better better = Better::Neither;
    /// "B is better: its JCT is 21% shorter, −12.3 s (95% interval −12.7 s to −11.9 s). B's network
    /// costs $895,000 more, with 8 more switches and 512 more transceivers."
    std::string verdict;
    /// What to bear in mind, in sentences: other seeds, other work, runs left out.
    std::vector<std::string> notes;
};

/// `job` counts B's jobs. Either result may be an early estimate.
Comparison compareResults(const Result& a, const Result& b, std::size_t job = 0);

} // namespace stallscope
