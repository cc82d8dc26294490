#pragma once

#include "core/flow/kernels/tree_hop.h"

#include <vector>

namespace stallscope {

/// Works a tree's recurrence through cell by cell. Cell 0 is the first message, and each later cell the last
/// of an equal share of the others. Without loss two cells are exact.
class TreeRecurrence {
public:
    void reset(std::uint32_t nodes, std::uint32_t messages, std::uint32_t cells);
    /// The node has message j of its own at `first` + j × `pace`.
    void start(std::uint32_t node, float first, float pace);
    /// Gives the time at which the last message has been sent.
    float send(const TreeHop& hop);
    float lastArrival(std::uint32_t node) const { return arrivals_[(node + 1) * cells_ - 1]; }

private:
    std::size_t cells_ = 0;
    double inCell_ = 1;
    std::vector<float> arrivals_; ///< by node and cell
    std::vector<float> delays_;   ///< by cell
};

} // namespace stallscope
