#include "core/review/paired_difference.h"

#include <cmath>

namespace stallscope {

bool PairedDifference::isClear() const {
    constexpr double rounding = 1e-6;
    return pairs > 1 && (difference.low > 0 || difference.high < 0) &&
           std::abs(difference.value) > rounding * a.count();
}

std::optional<PairedDifference> pairUp(const JobResult& a, const JobResult& b) {
    Moments before;
    Moments change;
    for (std::size_t run = 0; run < std::min(a.timeByRun.size(), b.timeByRun.size()); ++run) {
        if (a.timeByRun[run] && b.timeByRun[run]) {
            before.add(a.timeByRun[run]->count());
            change.add((*b.timeByRun[run] - *a.timeByRun[run]).count());
        }
    }
    if (change.count() == 0 || a.serving.has_value() != b.serving.has_value()) {
        return std::nullopt;
    }
    return PairedDifference{static_cast<int>(change.count()), Seconds{before.mean()},
                            Seconds{before.mean() + change.mean()}, change.estimateMean()};
}

} // namespace stallscope
