#include "core/trace/waits/phase_replay.h"

/// The phases in which a connection sends a single message.

namespace stallscope {
namespace {

/// Logs the losses of one message, which would otherwise be sent from `start` to `sent`. Its receiver waits
/// while they are recovered. `latest` is when the kernel has it done. Gives when the last one is
/// retransmitted.
Moment logLosses(PhaseReplay& replay, std::span<const PhaseLoss> losses, double start, double sent,
                 double latest) {
    Moment last;
    double held = 0;
    for (const PhaseLoss& loss : losses) {
        const double delay = loss.event.delay;
        const double time =
            std::max(start, std::min(start + loss.event.progress * (sent - start) + held, latest - delay));
        last = {std::min(time + delay, latest), 0, replay.addLoss(loss, time, last.blame)};
        WaitLog::Loss& logged = replay.log.losses.back();
        logged.delay = last.time - time;
        const Rank receiver = replay.run.endsOf(logged.connection).second;
        replay.log.addWait(receiver, std::max(time, replay.span.begin[receiver]), last.time, last.blame);
        held += delay;
    }
    return last;
}

void addFlow(PhaseReplay& replay, std::uint32_t index, double start, double end,
             std::span<const WaitLog::Loss> losses) {
    if (!replay.follows(index)) {
        return;
    }
    WaitLog::Flow flow{replay.phaseIndex, index};
    for (const WaitLog::Loss& loss : losses) {
        if (loss.waitsForTimer) {
            flow.sending.emplace_back(static_cast<float>(start),
                                      static_cast<float>(std::max(start, loss.time)));
            start = std::max(start, loss.time + loss.delay);
        }
    }
    flow.sending.emplace_back(static_cast<float>(start), static_cast<float>(std::max(start, end)));
    replay.log.flows.push_back(std::move(flow));
}

void logGroupOfAllToAll(PhaseReplay& replay, const Channel& channel) {
    const Group& group = replay.phase.groups[channel.group];
    const ConnectionTiming& whole = replay.timing.whole;
    const Moment lastStart = replay.startOf(replay.lastToStart(group.ranks));
    double meanStart = 0;
    for (const Rank rank : group.ranks) {
        meanStart += replay.startOf(rank).time / group.size();
    }
    const double end = replay.span.end[group.ranks.front()];
    const double sent = std::min(end, std::max(meanStart + whole.send, lastStart.time + whole.solo));
    Moment recovered;
    for (std::span<const PhaseLoss> left = replay.lossesOn(channel.first, channel.count); !left.empty();) {
        const StallEvent& first = left.front().event;
        const auto next = std::ranges::find_if(left, [&](const PhaseLoss& loss) {
            return loss.event.connection != first.connection || loss.event.message != first.message;
        });
        const double start =
            std::max(meanStart, replay.startOf(replay.run.endsOf(replay.execution, first).first).time);
        recovered.waitFor(logLosses(replay, {left.begin(), next}, start, std::max(start, sent), end));
        left = {next, left.end()};
    }
    const bool lossDecides = recovered.time > 0 && end > sent + 2 * whole.latency;
    for (const Rank rank : group.ranks) {
        if (lastStart.time + whole.solo > meanStart + whole.send) {
            replay.log.addWait(rank, replay.startOf(rank).time + whole.solo, lastStart.time, lastStart.blame);
        }
        replay.log.addWait(rank, sent, lossDecides ? end : sent, recovered.blame);
    }
    for (std::uint32_t index = channel.first; index < channel.first + channel.count; ++index) {
        const double start = replay.startOf(replay.phase.connections[index].from).time;
        addFlow(replay, index, start, std::min(start + whole.send, sent), {});
    }
    for (const Rank rank : group.ranks) {
        replay.blames[rank] = lossDecides ? recovered.blame : lastStart.blame;
    }
}

} // namespace

void logExchange(PhaseReplay& replay) {
    std::vector<Moment> done;
    for (Rank rank = 0; rank < replay.blames.size(); ++rank) {
        done.push_back(replay.startOf(rank));
    }
    for (std::uint32_t index = 0; index < replay.phase.connections.size(); ++index) {
        const Connection& connection = replay.phase.connections[index];
        const Moment start = replay.startOf(connection.from);
        const double latest = replay.span.end[connection.from];
        const double sending =
            std::max<double>(replay.timing.connections[index].send, replay.timing.roundTime);
        const std::size_t before = replay.log.losses.size();
        Moment sent{std::min(start.time + sending, latest), 0, start.blame};
        const std::span<const PhaseLoss> losses = replay.lossesOn(index, 1);
        if (const Moment recovered = logLosses(replay, losses, start.time, sent.time, latest);
            !losses.empty()) {
            // What was left of it then goes at the rate that it has alone.
            const double rest = (1 - losses.back().event.progress) * replay.timing.connections[index].solo;
            sent.waitFor({std::min(recovered.time + rest, latest), 0, recovered.blame});
        }
        addFlow(replay, index, start.time, sent.time, std::span(replay.log.losses).subspan(before));
        replay.log.addWait(connection.to, replay.startOf(connection.to).time, start.time, start.blame);
        done[connection.from].waitFor(sent);
        done[connection.to].waitFor(sent);
    }
    std::ranges::transform(done, replay.blames.begin(), &Moment::blame);
}

void logAllToAll(PhaseReplay& replay) {
    for (const Channel& channel : replay.phase.channels) {
        logGroupOfAllToAll(replay, channel);
    }
}

} // namespace stallscope
