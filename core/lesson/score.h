#pragma once

#include <algorithm>
#include <optional>

namespace stallscope {

/// How a learner did on one page.
struct PageScore {
    /// Unset where the page has no question. A skipped prediction is not right.
    std::optional<bool> predictedRight;
    /// The repairs that a puzzle took, and 0 where its solution was shown. Unset for any other page.
    std::optional<int> attempts;

    /// 1 for a right prediction. A puzzle gives 3 at the first try, 2 at the second and 1 later.
    int points() const {
        const int tries = attempts.value_or(0);
        return (predictedRight.value_or(false) ? 1 : 0) + (tries > 0 ? std::max(1, 4 - tries) : 0);
    }
    int mostPoints() const { return (predictedRight ? 1 : 0) + (attempts ? 3 : 0); }
};

} // namespace stallscope
