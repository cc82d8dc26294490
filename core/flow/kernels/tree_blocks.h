#pragma once

#include "core/flow/kernels/tree_hop.h"

#include <vector>

namespace stallscope {

struct MessageDelay {
    std::uint32_t connection = 0;
    std::uint32_t message = 0;
    float time = 0;
};

/// `treeSlots` cells in a row. A cell is one message, or the last of several in a row.
struct TreeBlock {
    double firstMessage = 0;
    /// The messages in a cell.
    double stride = 1;
    /// One past its last in `TreeBlocks::delays`.
    std::uint32_t delaysEnd = 0;
};

/// Cuts a channel's messages into the blocks in which `TreeRecurrence` takes them.
///
/// Back-pressure travels one connection in each block. So a cell is a single message only as far before and
/// after a delay as that delay can fill the slots. In between, one block stands for any number.
class TreeBlocks {
public:
    struct Tree {
        std::uint32_t messages = 1;
        /// The connections on its longest path, and the least `stay` of all.
        std::uint32_t depth = 0;
        float stay = 0;
        /// Between the first node's start and the last's.
        float startSpread = 0;
    };

    /// `delays` are in order of connection. Where the messages fill more than `limit` blocks, they share
    /// cells.
    void plan(const Tree& tree, std::span<const MessageDelay> delays, std::uint32_t limit);

    std::span<const TreeBlock> blocks() const { return blocks_; }
    /// By block, and then by connection.
    std::span<const MessageDelay> delays() const { return delays_; }
    /// The cell of the last block that is the last message.
    std::size_t lastCell() const { return lastCell_; }

private:
    std::size_t spanOf(std::uint32_t message) const;
    void findHeldSpans(const Tree& tree);

    /// A span is a block before any are joined.
    struct Span {
        float delay = 0;
        std::uint32_t delayCount = 0;
        bool mayBeHeld = false;
    };

    double stride_ = 1;
    std::vector<Span> spans_;
    std::vector<TreeBlock> blocks_;
    std::vector<MessageDelay> delays_;
    std::size_t lastCell_ = 0;
};

} // namespace stallscope
