#include "core/base/cancellation.h"
#include "core/flow/kernels/tree_hop.h"
#include "core/trace/waits/stream.h"

namespace stallscope {
namespace {

/// `TreeHop`'s recurrence for the trees of one group. A cell is one message, or the last of several.
class TreeWaits {
public:
    TreeWaits(PhaseReplay& replay, const Group& group, std::span<std::uint32_t> nodeOfRank)
        : replay_(replay), group_(group), nodeOfRank_(nodeOfRank) {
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
        const TreeVertices vertices(replay_.phase, channel, nodeOfRank_);
        start(channel, vertices);
        const auto slotCells = static_cast<std::uint32_t>(std::ceil(treeSlots / inCell_));
        for (std::uint32_t first = 0; first < cells_; first += slotCells) {
            for (std::uint32_t hop = 0; hop < channel.count; ++hop) {
                pollStop(replay_.stop, hop);
                send(hop, first, slotCells);
            }
            if (replay_.phase.inSwitches.fabric) {
                std::ranges::copy(cellsOf(arrivals_, vertices.switches()),
                                  cellsOf(passedOn_, vertices.switches()).begin());
            }
        }
        for (std::uint32_t hop = 0; hop < channel.count; ++hop) {
            done_[vertices.nodeOf(hops_[hop].from)].waitFor(streams_[hop].finish());
        }
        for (std::uint32_t node = 0; node < group_.nodeCount(); ++node) {
            receive(node, cellsOf(arrivals_, vertices.resultVertex(node)));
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
    std::span<Moment> cellsOf(std::vector<Moment>& byVertex, std::uint32_t vertex) const {
        return std::span(byVertex).subspan(std::size_t{vertex} * cells_, cells_);
    }

    void start(const Channel& channel, const TreeVertices& vertices) {
        arrivals_.assign(std::size_t{vertices.count()} * cells_, {});
        passedOn_.assign(arrivals_.size(), {});
        for (std::uint32_t node = 0; node < group_.nodeCount(); ++node) {
            const Moment first = firstOwn(node);
            const double pace = local(node) > 0 ? replay_.timing.scaleUp.send * inCell_ : 0;
            for (std::uint32_t cell = 0; cell < cells_; ++cell) {
                cellsOf(arrivals_, node)[cell] = first.after(cell * pace);
            }
        }
        hops_.clear();
        streams_.clear();
        senders_.resize(channel.count);
        receiver_.assign(group_.nodeCount(), noId);
        for (std::uint32_t index = channel.first; index < channel.first + channel.count; ++index) {
            const Connection& connection = replay_.phase.connections[index];
            const TreeHop& hop = hops_.emplace_back(vertices.hopOf(index, replay_.timing));
            const std::uint32_t node = vertices.nodeOf(hop.from);
            Rank& sender = senders_[index - channel.first];
            sender = replay_.senderOf(index);
            receiver_[nodeOfRank_[connection.to]] = replay_.run.endsOf(connection).second;
            streams_.emplace_back(
                replay_,
                Stream::Setup{.ranks = {&sender, 1},
                              .first = index,
                              .count = 1,
                              .stay = hop.stay * inCell_,
                              .fill = hop.fill,
                              .resolution = resolution_,
                              // What passes results down waits just when its node does, which is logged once.
                              .logsWaits = hop.from != vertices.resultVertex(node) &&
                                           !replay_.phase.inSwitches.fabric},
                firstOwn(node));
        }
    }

    /// `count` cells hold at least `treeSlots` messages.
    void send(std::uint32_t index, std::uint32_t first, std::uint32_t count) {
        const TreeHop& hop = hops_[index];
        const std::span<const Moment> in = cellsOf(arrivals_, hop.from);
        const std::span<const Moment> freed = cellsOf(passedOn_, hop.to);
        const std::span<Moment> out = cellsOf(arrivals_, hop.to);
        const std::span<Moment> passedOn = cellsOf(passedOn_, hop.from);
        const double afterSlot = (count * inCell_ - treeSlots + 1) * hop.stay - hop.latency - hop.fill;
        for (std::uint32_t cell = first; cell < std::min(first + count, cells_); ++cell) {
            Moment due = in[cell];
            if (cell >= count) {
                due.waitFor(freed[cell - count].after(afterSlot));
            }
            const Moment& sent = streams_[index].pass(due, cell * inCell_ + 1e-6);
            passedOn[cell].waitFor(sent);
            out[cell].waitFor(sent.after(hop.latency));
        }
    }

    void receive(std::uint32_t node, std::span<const Moment> in) {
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
    std::uint32_t cells_ = 1;
    double inCell_ = 1;
    double resolution_ = 0;
    // By node.
    std::vector<Moment> ready_;
    std::vector<Moment> done_;
    std::vector<Rank> receiver_;
    // By connection of the channel.
    std::vector<TreeHop> hops_;
    std::vector<Rank> senders_;
    std::vector<Stream> streams_;
    // By vertex and cell.
    std::vector<Moment> arrivals_;
    std::vector<Moment> passedOn_;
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
