#include "core/base/cancellation.h"
#include "core/flow/kernels/ring_view.h"
#include "core/trace/waits/stream.h"

#include <cmath>

namespace stallscope {
namespace {

/// `RingView`'s recurrence with NVLink's hops folded into the connection after them. Where that is still too
/// much work, neighbouring nodes are taken as one block, and as many rounds as a block has hops as one cell.
class RingWaits {
public:
    RingWaits(PhaseReplay& replay, const Channel& channel, std::uint32_t nodesInBlock)
        : replay_(replay), ring_(replay.phase, replay.timing, channel),
          roundsInCell_(nodesInBlock > 1 ? nodesInBlock * ring_.hops() / ring_.nodes() : 1),
          cells_(divideRoundingUp(ring_.rounds, roundsInCell_)) {
        for (std::uint32_t node = 0; node < ring_.nodes(); ++node) {
            senders_.push_back(replay.senderOf(channel.first + node));
        }
        const double resolution = resolutionFor(replay, *ring_.group, ring_.timings.front().send);
        for (std::uint32_t node = 0; node < ring_.nodes(); node += nodesInBlock) {
            addBlock(channel, node, std::min(node + nodesInBlock, ring_.nodes()), resolution);
        }
        history_.resize(blocks_.size() * depth_);
    }

    /// Gives when the last message arrives.
    Moment simulate() {
        for (std::uint32_t cell = 0; cell < cells_; ++cell) {
            throwIfStopped(replay_.stop);
            const double lastRound = (cell + 1.0) * roundsInCell_ - 1;
            Moment* const sent = &history_[cell % depth_ * blocks_.size()];
            for (std::size_t at = 0; at < blocks_.size(); ++at) {
                sent[at] = blocks_[at].stream.pass(dataFor(at, cell), lastRound);
            }
        }
        Moment end;
        for (Block& block : blocks_) {
            end.waitFor(block.stream.finish().after(block.latency));
        }
        return end;
    }

private:
    struct Block {
        Stream stream;
        /// What it sends first: the data of its own ranks, the nearest first.
        std::vector<Moment> own;
        /// From the block before to its own last hop, and from there on.
        double transit = 0;
        double latency = 0;
    };

    void addBlock(const Channel& channel, std::uint32_t first, std::uint32_t end, double resolution) {
        const double hop = static_cast<double>(ring_.scaleUp.send) + ring_.scaleUp.latency;
        const std::span<const Rank> local = ring_.group->ranksOn(end - 1);
        const auto exit = static_cast<std::size_t>(std::ranges::find(local, ring_.connections[end - 1].from) -
                                                   local.begin());
        std::vector<Moment> own;
        for (std::size_t back = 0; back < local.size(); ++back) {
            const Rank rank = local[(exit + local.size() - back) % local.size()];
            own.push_back(replay_.startOf(rank).after(static_cast<double>(back) * hop));
        }
        double send = local.size() > 1 ? ring_.scaleUp.send : 0;
        double transit = 0;
        for (std::uint32_t node = first; node < end; ++node) {
            send = std::max<double>(send, ring_.timings[node].send);
            transit += static_cast<double>(ring_.group->ranksOn(node).size() - 1) * hop +
                       (node + 1 < end ? ring_.timings[node].send + ring_.timings[node].latency : 0);
        }
        if (roundsInCell_ > 1) {
            const std::uint32_t from = ring_.group->nodeStart[first];
            own = {replay_.startOf(replay_.lastToStart(
                std::span(ring_.group->ranks).subspan(from, ring_.group->nodeStart[end] - from)))};
        }
        depth_ = std::max(depth_, own.size() + 1);
        const Stream stream(replay_,
                            {.ranks = std::span(senders_).subspan(first, end - first),
                             .first = channel.first + first,
                             .count = end - first,
                             .stay = send * ring_.rounds / cells_,
                             .fill = send,
                             .resolution = resolution},
                            own.front());
        blocks_.push_back({stream, std::move(own), transit, ring_.timings[end - 1].latency});
    }

    Moment dataFor(std::size_t at, std::uint32_t cell) const {
        const Block& block = blocks_[at];
        if (cell < block.own.size()) {
            return block.own[cell];
        }
        const std::size_t before = (at > 0 ? at : blocks_.size()) - 1;
        return history_[(cell - block.own.size()) % depth_ * blocks_.size() + before].after(
            blocks_[before].latency + block.transit);
    }

    PhaseReplay& replay_;
    RingView ring_;
    std::uint32_t roundsInCell_;
    std::uint32_t cells_;
    std::vector<Rank> senders_;
    std::vector<Block> blocks_;
    /// When each block sent its last `depth_` cells.
    std::vector<Moment> history_;
    std::size_t depth_ = 1;
};

std::uint32_t nodesInBlock(const PhaseReplay& replay) {
    const Channel& channel = replay.phase.channels.front();
    const Group& group = replay.phase.groups[channel.group];
    const double cells = static_cast<double>(replay.phase.connections.size()) * channel.messages;
    if (cells <= replay.budget.cells) {
        return 1;
    }
    const double hopsInNode = static_cast<double>(group.size()) / group.nodeCount();
    return static_cast<std::uint32_t>(
        std::max(2.0, std::ceil(std::sqrt(cells / hopsInNode / replay.budget.cells))));
}

} // namespace

void logRing(PhaseReplay& replay) {
    const std::uint32_t block = nodesInBlock(replay);
    for (auto channel = replay.phase.channels.begin(); channel != replay.phase.channels.end();) {
        const std::uint32_t index = channel->group;
        const Group& group = replay.phase.groups[index];
        if (group.nodeCount() == 1) {
            replay.waitForLastToStart(group.ranks);
            ++channel;
            continue;
        }
        replay.log.isCoarse = replay.log.isCoarse || block > 1;
        const WaitLog::Size before = replay.log.size();
        const Rank last = replay.lastToStart(group.ranks);
        Moment end;
        for (; channel != replay.phase.channels.end() && channel->group == index; ++channel) {
            end.waitFor(RingWaits(replay, *channel, block).simulate());
        }
        replay.leaveTogether(group.ranks, end);
        // The kernel may have used another method, and the job's other traffic may have slowed the phase.
        replay.log.stretch(before, replay.span.begin[last], end.time, replay.span.end[last]);
    }
}

} // namespace stallscope
