#include "core/flow/kernels/tree_recurrence.h"

#include "core/base/cancellation.h"

#include <algorithm>
#include <limits>

namespace stallscope {
namespace {

constexpr float beforeAll = std::numeric_limits<float>::lowest();
/// The vertices of a large tree do not fit the cache, so those of later connections are fetched early.
constexpr std::size_t hopsAhead = 12;

// Vectors go by reference, since how they are passed by value depends on the instruction set.
void raiseTo(Lanes& values, const Lanes& least) {
    values = values > least ? values : least;
}

/// Each lane becomes the largest up to it.
void takeRunningMaximum(Lanes& values) {
    raiseTo(values, __builtin_shufflevector(values, values, 0, 0, 1, 2, 4, 4, 5, 6));
    raiseTo(values, __builtin_shufflevector(values, values, 0, 0, 0, 1, 4, 4, 4, 5));
    raiseTo(values, __builtin_shufflevector(values, values, 0, 1, 2, 3, 3, 3, 3, 3));
}

/// From `first` on, `step` more in each cell.
TreeRecurrence::Cells rampOf(double first, double step) {
    const Lanes cell{0, 1, 2, 3, 4, 5, 6, 7};
    return {static_cast<float>(first) + static_cast<float>(step) * cell,
            static_cast<float>(first + laneCount * step) + static_cast<float>(step) * cell};
}

/// Takes one connection's delays off the front of `left`. Gives their sum up to each cell, and with it.
TreeRecurrence::Cells takeDelays(std::span<const MessageDelay>& left, const TreeBlock& block) {
    const TreeRecurrence::Cells cell = rampOf(0, 1);
    TreeRecurrence::Cells sum{};
    for (const std::uint32_t connection = left.front().connection;
         !left.empty() && left.front().connection == connection; left = left.subspan(1)) {
        const auto place = static_cast<float>(
            std::min((left.front().message - block.firstMessage) / block.stride, treeSlots - 1.0));
        const Lanes time = left.front().time + Lanes{};
        sum.first += cell.first >= place ? time : Lanes{};
        sum.second += cell.second >= place ? time : Lanes{};
    }
    return sum;
}

} // namespace

/// By cell of a block, in messages.
struct TreeRecurrence::Position {
    Cells message;
    /// Since the last cell of the block before.
    Cells advance;
    /// Since the message that needed the slot which the same cell of the block before has freed.
    Cells sinceSlot;
};

void TreeRecurrence::reset(std::uint32_t vertices) {
    vertices_.resize(vertices);
    runWith(instructions_, [this] {
        const Cells none = rampOf(beforeAll, 0);
        std::ranges::fill(vertices_, Times{none, none});
    });
    sources_.assign(vertices, {beforeAll, 0});
    summing_ = noId;
}

void TreeRecurrence::start(std::uint32_t vertex, float first, float pace) {
    sources_[vertex] = {first, pace};
}

inline void TreeRecurrence::prefetch(const TreeHop& hop) const {
    for (const std::uint32_t vertex : {hop.from, hop.to}) {
        __builtin_prefetch(&vertices_[vertex].arrived);
        __builtin_prefetch(&vertices_[vertex].passedOn);
    }
    __builtin_prefetch(&sources_[hop.from]);
}

/// With the time on the wire and the delays so far taken off, the recurrence is a running maximum.
inline void TreeRecurrence::send(const TreeHop& hop, const Position& position, const Cells* delays,
                                 float& sent) {
    Times& from = vertices_[hop.from];
    Times& to = vertices_[hop.to];
    const Source own = sources_[hop.from];
    const float stay = hop.stay;
    const float fill = hop.fill;
    const float latency = hop.latency;
    Lanes highest{sent, sent, sent, sent, sent, sent, sent, sent};
    Lanes delayedBefore{};
    const auto sendHalf = [&](Lanes Cells::*half) {
        Lanes due = own.first + own.pace * (position.message.*half);
        raiseTo(due, from.arrived.*half);
        due += fill;
        raiseTo(due, to.passedOn.*half + ((position.sinceSlot.*half) * stay + (stay - latency)));
        Lanes spent = (position.advance.*half) * stay;
        due -= spent;
        if (delays != nullptr) {
            due -= __builtin_shufflevector(delayedBefore, delays->*half, 7, 8, 9, 10, 11, 12, 13, 14);
            delayedBefore = delays->*half;
            spent += delayedBefore;
        }
        takeRunningMaximum(due);
        raiseTo(due, __builtin_shufflevector(highest, highest, 7, 7, 7, 7, 7, 7, 7, 7));
        highest = due;
        due += spent;
        raiseTo(from.passedOn.*half, due);
        raiseTo(to.arrived.*half, due + latency);
        sent = due[laneCount - 1];
    };
    sendHalf(&Cells::first);
    sendHalf(&Cells::second);
}

void TreeRecurrence::solve(std::span<const TreeHop> hops, std::uint32_t first, const TreeBlocks& blocks,
                           const std::stop_token& stop) {
    sent_.assign(hops.size(), beforeAll);
    TreeBlock before{.firstMessage = -double{treeSlots}};
    for (const TreeBlock& block : blocks.blocks()) {
        throwIfStopped(stop);
        const double ahead = block.firstMessage - before.firstMessage;
        const Position position{rampOf(block.firstMessage, block.stride),
                                rampOf(ahead - (treeSlots - 1) * before.stride, block.stride),
                                rampOf(ahead - treeSlots, block.stride - before.stride)};
        auto delays = blocks.delays().subspan(before.delaysEnd, block.delaysEnd - before.delaysEnd);
        runWith(instructions_, [&] {
            for (std::uint32_t hop = 0; hop < hops.size(); ++hop) {
                if (hop + hopsAhead < hops.size()) {
                    prefetch(hops[hop + hopsAhead]);
                }
                if (!delays.empty() && delays.front().connection == first + hop) {
                    const Cells own = takeDelays(delays, block);
                    send(hops[hop], position, &own, sent_[hop]);
                } else {
                    send(hops[hop], position, nullptr, sent_[hop]);
                }
            }
        });
        if (summing_ != noId) {
            vertices_[summing_].passedOn = vertices_[summing_].arrived;
        }
        before = block;
    }
    lastCell_ = blocks.lastCell();
    lastMessage_ = static_cast<float>(before.firstMessage + static_cast<double>(lastCell_) * before.stride);
}

float TreeRecurrence::arrival(std::uint32_t vertex) const {
    const float received = vertices_[vertex].arrived[lastCell_];
    return std::max(received, sources_[vertex].first + sources_[vertex].pace * lastMessage_);
}

float TreeRecurrence::passedOn(std::uint32_t vertex) const {
    return vertices_[vertex].passedOn[lastCell_];
}

} // namespace stallscope
