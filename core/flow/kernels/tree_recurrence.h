#pragma once

#include "core/flow/kernels/lanes.h"
#include "core/flow/kernels/tree_blocks.h"

#include <stop_token>
#include <vector>

namespace stallscope {

/// Works `TreeHop`'s recurrence through for one channel, a block at a time. A connection waits for slots that
/// were freed in the block before, so each block is a single pass over the connections.
class TreeRecurrence {
public:
    struct alignas(sizeof(Lanes)) Cells {
        Lanes first;
        Lanes second;

        float operator[](std::size_t cell) const {
            return cell < laneCount ? first[cell] : second[cell - laneCount];
        }
    };
    static_assert(2 * laneCount == treeSlots);

    explicit TreeRecurrence(InstructionSet instructions = bestInstructionSet())
        : instructions_(instructions) {}

    void reset(std::uint32_t vertices);
    /// The vertex has message j of its own at `first` + j × `pace`.
    void start(std::uint32_t vertex, float first, float pace);
    /// A vertex that has no connection out, but frees a slot only once the message has come in from all.
    void sumAt(std::uint32_t vertex) { summing_ = vertex; }
    /// `hops` are the connections from `first` on, each after those that feed it. Throws Cancelled.
    void solve(std::span<const TreeHop> hops, std::uint32_t first, const TreeBlocks& blocks,
               const std::stop_token& stop);

    /// For the last message. The lowest float if there was none.
    float arrival(std::uint32_t vertex) const;
    float passedOn(std::uint32_t vertex) const;

private:
    /// Times only grow, so what is left from the block before does no harm.
    struct Times {
        Cells arrived;
        Cells passedOn;
    };
    struct Source {
        float first;
        float pace;
    };
    struct Position;

    void prefetch(const TreeHop& hop) const;
    /// `delays` is null, or their sum up to each cell and with it.
    void send(const TreeHop& hop, const Position& position, const Cells* delays, float& sent);

    InstructionSet instructions_;
    std::vector<Times> vertices_;
    std::vector<Source> sources_;
    std::vector<float> sent_; ///< by hop, for the last cell so far
    std::uint32_t summing_ = noId;
    std::size_t lastCell_ = 0;
    float lastMessage_ = 0;
};

} // namespace stallscope
