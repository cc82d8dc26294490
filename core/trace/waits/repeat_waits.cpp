#include "core/trace/waits/phase_replay.h"

#include <numeric>

namespace stallscope {
namespace {

/// The kernels simulate only a few of the repeats that meet a loss, and give each rank the sum. So those
/// losses are dealt out at random over the repeats, and their ranks wait for as long as the sum says.
void logRepeatsOf(PhaseReplay& replay, std::uint32_t repeats, std::span<const Rank> ranks,
                  std::uint32_t first, std::uint32_t count) {
    const Rank last = replay.lastToStart(ranks);
    replay.waitForLastToStart(ranks);
    const double start = replay.span.begin[last];
    const double length = replay.span.end[last] - start;
    const double lossFree =
        repeats * replay.run.timing().noiseFree.delays.lossFreeTimes[replay.phaseIndex][last] +
        replay.run.timing().noiseFree.delays.overlapWaits[replay.execution];
    const std::span<const PhaseLoss> losses = replay.lossesOn(first, count);
    const double delays =
        std::accumulate(losses.begin(), losses.end(), 0.0,
                        [](double sum, const PhaseLoss& loss) { return sum + loss.event.delay; });
    const double waiting = delays > 0 ? std::clamp(length - lossFree, 0.0, length) : 0;
    std::vector<std::pair<double, const PhaseLoss*>> dealt;
    for (const PhaseLoss& loss : losses) {
        dealt.emplace_back((replay.run.key() / replay.execution / first / dealt.size()).uniform(), &loss);
    }
    std::ranges::sort(dealt);

    std::vector<std::pair<float, float>> sending{{static_cast<float>(start), 0}};
    double waited = 0;
    Blame blame = replay.blames[last];
    // Every rank waits for every loss. Where that is too many waits, several losses in a row share one.
    const auto batch = static_cast<std::size_t>(1 + static_cast<double>(dealt.size() * replay.blames.size()) /
                                                        replay.budget.waits);
    for (std::size_t next = 0; next < dealt.size(); next += batch) {
        const double begin = start + dealt[next].first * (length - waiting) + waited;
        const Blame firstLoss{RankState::WaitingForLoss,
                              static_cast<std::uint32_t>(replay.log.losses.size())};
        double end = begin;
        for (const auto& [share, loss] :
             std::span(dealt).subspan(next, std::min(batch, dealt.size() - next))) {
            blame = replay.addLoss(*loss, end, blame);
            replay.log.losses.back().delay = std::min(loss->event.delay, start + length - end);
            end += delays > 0 ? waiting * loss->event.delay / delays : 0;
        }
        for (const Rank rank : ranks) {
            replay.log.addWait(rank, begin, end, firstLoss);
            replay.blames[rank] = blame;
        }
        sending.back().second = static_cast<float>(begin);
        sending.emplace_back(static_cast<float>(end), 0);
        waited += end - begin;
    }
    replay.log.isCoarse = replay.log.isCoarse || batch > 1;
    sending.back().second = static_cast<float>(start + length);
    for (std::uint32_t index = first; index < first + count; ++index) {
        if (replay.follows(index)) {
            replay.log.flows.push_back({replay.phaseIndex, index, sending});
        }
    }
}

} // namespace

void logRepeats(PhaseReplay& replay, std::uint32_t repeats) {
    const Phase& phase = replay.phase;
    if (phase.shape == PhaseShape::Exchange) {
        for (std::uint32_t index = 0; index < phase.connections.size(); ++index) {
            logRepeatsOf(replay, repeats,
                         std::array{phase.connections[index].from, phase.connections[index].to}, index, 1);
        }
        return;
    }
    for (auto channel = phase.channels.begin(); channel != phase.channels.end();) {
        const Channel& first = *channel;
        std::uint32_t count = 0;
        for (; channel != phase.channels.end() && channel->group == first.group; ++channel) {
            count += channel->count;
        }
        logRepeatsOf(replay, repeats, phase.groups[first.group].ranks, first.first, count);
    }
}

} // namespace stallscope
