#pragma once

#include "core/scenario/scenario.h"

#include <string>
#include <vector>

namespace stallscope::test {

/// A scenario on which the engines are compared.
struct Trial {
    std::string family;
    /// "fat-tree, ECMP, go-back-N, DCQCN, all-to-all"
    std::string description;
    /// KEY=VALUE texts on top of the defaults, separated by semicolons.
    std::string settings;
};

/// The flow engine's rules were worked out on the first set. The second was drawn in the same way and not
/// looked at until they stood.
enum class TrialSet { Fitted, HeldOut };

/// `each` trials of every family. A trial draws one option from each of its family's lists.
std::vector<Trial> drawTrials(TrialSet set, int each);

} // namespace stallscope::test
