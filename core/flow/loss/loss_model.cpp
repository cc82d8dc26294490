#include "core/flow/loss/loss_model.h"

#include <algorithm>
#include <cmath>

namespace stallscope {

double BackOff::extraFor(double timeouts) const {
    double extra = 0;
    for (double wait = first; timeouts > 0 && wait < longest; wait *= 2) {
        extra += wait - first;
        --timeouts;
    }
    return extra + timeouts * (static_cast<double>(longest) - first);
}

/// Given their number, all ways to deal the losses to the parts are equally likely. The same then holds for
/// the repeats among the parts that were hit, and so on.
double LossModel::drawDelayOf(double losses, RandomStream& random) const {
    double delay = losses * cost;
    double parts = std::max(1.0, trials);
    double wait = backOff.first;
    while (losses > 0 && wait < backOff.longest) {
        const double repeats =
            losses > 1 && parts > 1 ? random.binomial(losses - 1, losses / (losses + parts - 1)) : losses - 1;
        parts = std::min(losses - repeats, std::ceil(parts));
        delay += parts * (wait - backOff.first);
        losses -= parts;
        wait *= 2;
    }
    return delay + losses * (static_cast<double>(backOff.longest) - backOff.first);
}

std::pair<double, double> LossModel::backedOffMoments() const {
    // For one part: the chance to be lost once more, and its delay so far.
    double reached = chance;
    double delay = 0;
    double mean = 0;
    double squares = 0;
    for (double wait = backOff.first; wait < backOff.longest; wait *= 2) {
        const double more = cost + wait - backOff.first;
        mean += reached * more;
        squares += reached * more * (2 * delay + more);
        delay += more;
        reached *= chance;
        if (reached * delay * delay < 1e-9 * squares && chance < 0.2) {
            return {trials * mean, trials * (squares - mean * mean)};
        }
    }
    const double more = cost + backOff.longest - backOff.first;
    mean += reached * more / (1 - chance);
    squares += reached * more / (1 - chance) * (2 * delay + more * (1 + chance) / (1 - chance));
    return {trials * mean, trials * std::max(0.0, squares - mean * mean)};
}

} // namespace stallscope
