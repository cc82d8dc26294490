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

/// The numbers are seeds. The flow engine's rules were worked out on the draws of seeds 0 to 4. Whoever
/// works on a held-out miss must hold out a new seed.
enum class TrialSet { Fitted = 0, HeldOut = 5 };

/// `each` trials of every family. A trial draws one option from each of its family's lists.
std::vector<Trial> drawTrials(TrialSet set, int each);

} // namespace stallscope::test
