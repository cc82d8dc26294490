#include "core/flow/kernels/tree_recurrence.h"

#include "core/base/cancellation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace stallscope {
namespace {

constexpr float beforeAll = std::numeric_limits<float>::lowest();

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

template <typename ValueOf>
TreeRecurrence::Cells cellsOf(ValueOf valueOf) {
    TreeRecurrence::Cells cells{};
    for (std::size_t cell = 0; cell < treeSlots; ++cell) {
        (cell < laneCount ? cells.first : cells.second)[cell % laneCount] =
            static_cast<float>(valueOf(static_cast<double>(cell)));
    }
    return cells;
}

/// Takes one connection's delays off the front of `left`. Gives their sum up to each cell, and with it.
TreeRecurrence::Cells takeDelays(std::span<const MessageDelay>& left, const TreeBlock& block) {
    std::array<float, treeSlots> inCell{};
    for (const std::uint32_t connection = left.front().connection;
         !left.empty() && left.front().connection == connection; left = left.subspan(1)) {
        const double cell = std::ceil((left.front().message - block.firstMessage) / block.stride);
        inCell[static_cast<std::size_t>(std::clamp(cell, 0.0, treeSlots - 1.0))] += left.front().time;
    }
    float sum = 0;
    return cellsOf([&](double cell) { return sum += inCell[static_cast<std::size_t>(cell)]; });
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

void TreeRecurrence::reset(std::uint32_t stages) {
    const Cells none = cellsOf([](double) { return beforeAll; });
    stages_.assign(stages, {none, none});
    sources_.assign(stages, {beforeAll, 0});
    summing_ = noId;
}

void TreeRecurrence::start(std::uint32_t stage, float first, float pace) {
    sources_[stage] = {first, pace};
}

/// With the time on the wire and the delays so far taken off, the recurrence is a running maximum.
inline void TreeRecurrence::send(const TreeHop& hop, const Position& position, const Cells* delays,
                                 float& sent) {
    Stage& from = stages_[hop.from];
    Stage& to = stages_[hop.to];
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
        const auto message = [&](double cell) { return block.firstMessage + cell * block.stride; };
        const auto earlier = [&](double cell) { return before.firstMessage + cell * before.stride; };
        const Position position{
            cellsOf(message), cellsOf([&](double cell) { return message(cell) - earlier(treeSlots - 1); }),
            cellsOf([&](double cell) { return message(cell) - earlier(cell) - treeSlots; })};
        auto delays = blocks.delays().subspan(before.delaysEnd, block.delaysEnd - before.delaysEnd);
        runWith(instructions_, [&] {
            for (std::uint32_t hop = 0; hop < hops.size(); ++hop) {
                if (!delays.empty() && delays.front().connection == first + hop) {
                    const Cells own = takeDelays(delays, block);
                    send(hops[hop], position, &own, sent_[hop]);
                } else {
                    send(hops[hop], position, nullptr, sent_[hop]);
                }
            }
        });
        if (summing_ != noId) {
            stages_[summing_].passedOn = stages_[summing_].arrived;
        }
        before = block;
    }
    lastCell_ = blocks.lastCell();
    lastMessage_ = static_cast<float>(before.firstMessage + static_cast<double>(lastCell_) * before.stride);
}

float TreeRecurrence::arrival(std::uint32_t stage) const {
    const float received = stages_[stage].arrived[lastCell_];
    return std::max(received, sources_[stage].first + sources_[stage].pace * lastMessage_);
}

float TreeRecurrence::passedOn(std::uint32_t stage) const {
    return stages_[stage].passedOn[lastCell_];
}

} // namespace stallscope
