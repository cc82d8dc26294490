#pragma once

#include "core/base/units.h"
#include "core/study/result.h"

#include <cstddef>
#include <string>

namespace stallscope {

/// A job's result in words.
struct Explanation {
    /// What costs the most, in a word or three: "Loss recovery", "Hash collisions", "Compute".
    std::string paceSetter;
    /// One sentence on what is happening and why.
    std::string sentence;
    /// What that adds to a step. 0 where the step is close to its ideal, or never ends.
    Seconds cost{};
};

Explanation explain(const Result& result, std::size_t job);

/// Suspects come from the first run, and most figures from all. Where that run is far from the mean, this
/// says so: "That run is 24% longer than the mean." Else it is empty.
std::string howFirstRunStandsOut(const JobResult& job);

} // namespace stallscope
