#include "core/availability/strip_pieces.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

std::span<const Attempt> attemptsIn(const RunStrip& strip, Seconds begin, Seconds end) {
    return {std::ranges::upper_bound(strip.attempts, begin, {}, &Attempt::end),
            std::ranges::lower_bound(strip.attempts, end, {}, &Attempt::begin)};
}

/// Of the time from an attempt's first step until then, what went on checkpoints.
Seconds savingUntil(const RunStrip& strip, const Attempt& attempt, Seconds time) {
    const Seconds period = strip.interval + strip.checkpoint;
    const double whole = std::floor((time - attempt.trainAt) / period);
    return whole * strip.checkpoint +
           std::max(Seconds{}, time - attempt.trainAt - whole * period - strip.interval);
}

} // namespace

std::vector<StripPiece> piecesOf(const RunStrip& strip, Seconds begin, Seconds end) {
    std::vector<StripPiece> pieces;
    const Seconds period = strip.interval + strip.checkpoint;
    for (const Attempt& attempt : attemptsIn(strip, begin, end)) {
        const auto progressAt = [&](Seconds time) {
            const Seconds since = std::max(time, attempt.trainAt);
            return attempt.progress +
                   (since - attempt.trainAt - savingUntil(strip, attempt, since)) / strip.work;
        };
        const Seconds last = std::min(end, attempt.end);
        const auto add = [&](Seconds WholeRun::*part, Seconds from, Seconds to) {
            from = std::max(from, begin);
            to = std::min(to, last);
            if (from < to) {
                pieces.push_back({part, from, to, progressAt(from), progressAt(to),
                                  to == attempt.end ? attempt.endedBy : std::nullopt});
            }
        };
        add(&WholeRun::waitForRepair, attempt.begin, attempt.restartAt);
        add(&WholeRun::restarts, attempt.restartAt, attempt.trainAt);
        const auto first = std::llround(std::floor(std::max(Seconds{}, begin - attempt.trainAt) / period));
        for (auto turn = first; attempt.trainAt + period * turn < last; ++turn) {
            const Seconds start = attempt.trainAt + period * turn;
            const bool isLost = attempt.endedBy && start + period / 2 > attempt.savedAt;
            add(isLost ? &WholeRun::lostWork : &WholeRun::steps, start, start + strip.interval);
            add(&WholeRun::checkpoints, start + strip.interval, start + period);
        }
    }
    return pieces;
}

WholeRun timeSpent(const RunStrip& strip, Seconds begin, Seconds end) {
    WholeRun spent;
    const auto within = [&](Seconds time) { return std::clamp(time, begin, end); };
    for (const Attempt& attempt : attemptsIn(strip, begin, end)) {
        spent.waitForRepair += within(attempt.restartAt) - within(attempt.begin);
        spent.restarts += within(attempt.trainAt) - within(attempt.restartAt);
        const auto addTraining = [&](Seconds WholeRun::*part, Seconds from, Seconds to) {
            const Seconds saving =
                savingUntil(strip, attempt, within(to)) - savingUntil(strip, attempt, within(from));
            spent.checkpoints += saving;
            spent.*part += within(to) - within(from) - saving;
        };
        addTraining(&WholeRun::steps, attempt.trainAt, attempt.savedAt);
        addTraining(&WholeRun::lostWork, attempt.savedAt, attempt.end);
    }
    return spent;
}

} // namespace stallscope
