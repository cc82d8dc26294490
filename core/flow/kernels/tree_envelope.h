#pragma once

#include "core/flow/kernels/tree_hop.h"

#include <vector>

namespace stallscope {

/// Solves a tree's recurrence exactly, at a cost that grows with its losses and not with its messages.
///
/// A node's arrival times are the upper envelope of a few rays, each rising at a steady pace from one message
/// on. A connection lifts each ray and may steepen it, and each loss starts a new one. The functions are
/// `TreeRecurrence`'s.
class TreeEnvelope {
public:
    void reset(std::uint32_t nodes, std::uint32_t messages);
    void start(std::uint32_t node, float first, float pace);
    float send(const TreeHop& hop);
    float lastArrival(std::uint32_t node) const;

private:
    struct Ray {
        /// The first message, as a count of those after it. So rays in order of their start descend in it.
        float left = 0;
        float pace = 0;
        /// Its time at the last message.
        float end = 0;

        float at(float messagesLeft) const { return end - pace * messagesLeft; }
        /// For a ray that starts no earlier.
        bool covers(const Ray& other) const {
            return end >= other.end && at(other.left) >= other.at(other.left);
        }
    };
    /// A part of `rays_`.
    struct Envelope {
        std::uint32_t first = 0;
        std::uint32_t count = 0;
    };

    std::span<const Ray> raysOf(std::uint32_t node) const {
        return std::span(rays_).subspan(envelopes_[node].first, envelopes_[node].count);
    }
    void addLosses(const TreeHop& hop);
    void mergeInto(std::uint32_t node);

    std::uint32_t lastMessage_ = 0;
    std::vector<Envelope> envelopes_; ///< by node
    std::vector<Ray> rays_;
    /// What the current connection delivers, and that together with what its receiver had.
    std::vector<Ray> sent_;
    std::vector<Ray> merged_;
};

} // namespace stallscope
