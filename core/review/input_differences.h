#pragma once

#include "core/scenario/scenario.h"

#include <optional>
#include <string>
#include <vector>

namespace stallscope {

struct InputDifference {
    /// "routing.qps", or "faults.1" for a whole element. An index is B's, or A's for what B lacks.
    std::string key;
    /// "Queue pairs", "Steps (job 2)"
    std::string label;
    /// As people read them. "none" for a job, collective or fault that only the other has.
    std::string a;
    std::string b;
};

/// In the order of files. Leaves out the scenario's name and description, and what applies to neither.
std::vector<InputDifference> listDifferences(const Scenario& a, const Scenario& b);

/// Which of A's jobs a job of B stands for: the same one, that of its name, or the next in order. Unset for a
/// job that B has added.
std::optional<std::size_t> findJobInA(const Scenario& a, const Scenario& b, std::size_t jobInB);

} // namespace stallscope
