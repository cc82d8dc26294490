#include "core/base/cancellation.h"
#include "core/flow/kernels/tree_hop.h"
#include "core/trace/waits/stream.h"

namespace stallscope {
namespace {

/// `TreeHop`'s recurrence for the trees of one group, in the cells of `TreeRecurrence`.
class TreeWaits {
public:
    TreeWaits(PhaseReplay& replay, const Group& group, std::span<std::uint32_t> nodeOfRank)
        : replay_(replay), group_(group), nodeOfRank_(nodeOfRank), switches_(group.nodeCount()) {
        for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
            ready_.push_back(replay.startOf(replay.lastToStart(group.ranksOn(node))));
            for (const Rank rank : group.ranksOn(node)) {
                nodeOfRank[rank] = node;
                replay.log.addWait(rank, replay.span.begin[rank], ready_.back().time, ready_.back().blame);
            }
        }
        done_ = ready_;
    }

    void simulate(const Channel& channel) {
        const double affordable =
            replay_.budget.cells / static_cast<double>(replay_.phase.connections.size());
        cells_ = static_cast<std::uint32_t>(std::min<double>(channel.messages, std::max(affordable, 2.0)));
        inCell_ = cells_ > 1 ? (channel.messages - 1.0) / (cells_ - 1) : 1;
        replay_.log.isCoarse = replay_.log.isCoarse || cells_ < channel.messages;
        resolution_ =
            resolutionFor(replay_, group_, replay_.timing.connections[channel.first].send * inCell_);
        start(channel);
        for (std::uint32_t index = channel.first; index < channel.first + channel.count; ++index) {
            pollStop(replay_.stop, index);
            send(channel, index);
        }
        for (std::uint32_t node = 0; node < group_.nodeCount(); ++node) {
            receive(node);
        }
    }

    /// Gives when the last node has all the data.
    double finish() {
        double end = 0;
        for (std::uint32_t node = 0; node < group_.nodeCount(); ++node) {
            replay_.leaveTogether(group_.ranksOn(node), done_[node]);
            end = std::max(end, done_[node].time);
        }
        return end;
    }

private:
    double local(std::uint32_t node) const {
        return localTime(replay_.phase, group_, node, replay_.timing.scaleUp);
    }
    Moment firstOwn(std::uint32_t node) const {
        return ready_[node].after(replay_.phase.reduces ? local(node) : 0);
    }
    std::span<Moment> arrivalsAt(std::uint32_t node) {
        return std::span(arrivals_).subspan(std::size_t{node} * cells_, cells_);
    }
    std::uint32_t targetOf(const Connection& connection) const {
        return replay_.phase.inSwitches.fabric ? switches_ : nodeOfRank_[connection.to];
    }

    void start(const Channel& channel) {
        arrivals_.assign(std::size_t{switches_ + 1} * cells_, {});
        for (std::uint32_t node = 0; node < group_.nodeCount(); ++node) {
            const Moment first = firstOwn(node);
            const double pace = local(node) > 0 ? replay_.timing.scaleUp.send * inCell_ : 0;
            for (std::uint32_t cell = 0; cell < cells_; ++cell) {
                arrivalsAt(node)[cell] = first.after(cell * pace);
            }
        }
        lastInto_.assign(switches_ + 1, noId);
        receiver_.assign(switches_, noId);
        for (std::uint32_t index = channel.first; index < channel.first + channel.count; ++index) {
            const Connection& connection = replay_.phase.connections[index];
            lastInto_[targetOf(connection)] = index;
            receiver_[nodeOfRank_[connection.to]] = replay_.run.endsOf(connection).second;
        }
    }

    void send(const Channel& channel, std::uint32_t index) {
        const Connection& connection = replay_.phase.connections[index];
        const std::uint32_t from = nodeOfRank_[connection.from];
        const TreeHop hop = treeHopOf(replay_.phase, channel, replay_.timing, index, from);
        const Rank sender = replay_.senderOf(index);
        Stream stream(replay_,
                      {.ranks = {&sender, 1},
                       .first = index,
                       .count = 1,
                       .stay = hop.stay * inCell_,
                       .fill = hop.fill,
                       .resolution = resolution_,
                       // What passes results down waits just when its node does, which is logged once.
                       .logsWaits = lastInto_[from] > index},
                      firstOwn(from));
        const std::span<const Moment> in = arrivalsAt(from);
        const std::span<Moment> out = arrivalsAt(targetOf(connection));
        for (std::uint32_t cell = 0; cell < cells_; ++cell) {
            out[cell].waitFor(stream.pass(in[cell], cell * inCell_ + 1e-6).after(hop.latency));
        }
        done_[from].waitFor(stream.finish());
    }

    void receive(std::uint32_t node) {
        const std::span<const Moment> in = arrivalsAt(replay_.phase.inSwitches.fabric ? switches_ : node);
        done_[node].waitFor(in.back().after(local(node)));
        if (receiver_[node] != noId) {
            Stream stream(replay_, {.ranks = {&receiver_[node], 1}, .resolution = resolution_},
                          firstOwn(node));
            for (const Moment& arrival : in) {
                stream.pass(arrival, 0);
            }
            stream.finish();
        }
    }

    PhaseReplay& replay_;
    const Group& group_;
    std::span<std::uint32_t> nodeOfRank_;
    /// The node that stands for the fabric's switches.
    std::uint32_t switches_;
    std::uint32_t cells_ = 1;
    double inCell_ = 1;
    double resolution_ = 0;
    // By node.
    std::vector<Moment> ready_;
    std::vector<Moment> done_;
    std::vector<std::uint32_t> lastInto_;
    std::vector<Rank> receiver_;
    std::vector<Moment> arrivals_; ///< by node and cell
};

} // namespace

void logTree(PhaseReplay& replay) {
    std::vector<std::uint32_t> nodeOfRank(replay.blames.size());
    for (auto channel = replay.phase.channels.begin(); channel != replay.phase.channels.end();) {
        const std::uint32_t index = channel->group;
        const Group& group = replay.phase.groups[index];
        const WaitLog::Size before = replay.log.size();
        TreeWaits trees(replay, group, nodeOfRank);
        for (; channel != replay.phase.channels.end() && channel->group == index; ++channel) {
            if (channel->count > 0) {
                trees.simulate(*channel);
            }
        }
        const Rank last = std::ranges::max(group.ranks, {}, [&](Rank rank) { return replay.span.end[rank]; });
        const double end = trees.finish();
        if (group.nodeCount() > 1) {
            replay.log.stretch(before, replay.span.begin[replay.lastToStart(group.ranks)], end,
                               replay.span.end[last]);
        }
    }
}

} // namespace stallscope
