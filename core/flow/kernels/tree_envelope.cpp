#include "core/flow/kernels/tree_envelope.h"

#include <algorithm>
#include <limits>

namespace stallscope {

void TreeEnvelope::reset(std::uint32_t nodes, std::uint32_t messages) {
    lastMessage_ = messages - 1;
    envelopes_.resize(nodes);
    rays_.clear();
}

void TreeEnvelope::start(std::uint32_t node, float first, float pace) {
    const auto left = static_cast<float>(lastMessage_);
    envelopes_[node] = {static_cast<std::uint32_t>(rays_.size()), 1};
    rays_.push_back({left, pace, first + pace * left});
}

float TreeEnvelope::send(const TreeHop& hop) {
    const std::span<const Ray> arrived = raysOf(hop.from);
    sent_.resize(arrived.size());
    std::ranges::transform(arrived, sent_.begin(), [&](const Ray& ray) {
        const float pace = std::max(ray.pace, hop.stay);
        return Ray{ray.left, pace, ray.end + (pace - ray.pace) * ray.left + (hop.fill + hop.latency)};
    });
    if (!hop.delays.empty()) {
        addLosses(hop);
    }
    mergeInto(hop.to);
    return std::ranges::max(sent_, {}, &Ray::end).end - hop.latency;
}

float TreeEnvelope::lastArrival(std::uint32_t node) const {
    return std::ranges::max(raysOf(node), {}, &Ray::end).end;
}

void TreeEnvelope::addLosses(const TreeHop& hop) {
    std::ranges::sort(hop.delays, {},
                      [](const MessageDelay& delay) { return std::pair(delay.message, delay.time); });
    for (const MessageDelay& delay : hop.delays) {
        const auto left = static_cast<float>(lastMessage_ - std::min(delay.message, lastMessage_));
        float due = -std::numeric_limits<float>::infinity();
        auto ray = sent_.begin();
        for (; ray != sent_.end() && ray->left >= left; ++ray) {
            due = std::max(due, ray->at(left));
        }
        sent_.insert(ray, {left, hop.stay, due + delay.time + hop.stay * left});
    }
}

/// It drops the rays that the highest or the latest one so far covers, which are nearly all that are covered.
void TreeEnvelope::mergeInto(std::uint32_t node) {
    const std::span<const Ray> own = raysOf(node);
    merged_.resize(own.size() + sent_.size());
    std::ranges::merge(sent_, own, merged_.begin(), std::greater{}, &Ray::left, &Ray::left);
    std::size_t last = 0;
    Ray highest = merged_.front();
    for (const Ray& ray : std::span(merged_).subspan(1)) {
        if (highest.covers(ray) || merged_[last].covers(ray)) {
            continue;
        }
        last += ray.left == merged_[last].left && ray.covers(merged_[last]) ? 0 : 1;
        highest = ray.end >= highest.end ? ray : highest;
        merged_[last] = ray;
    }
    envelopes_[node] = {static_cast<std::uint32_t>(rays_.size()), static_cast<std::uint32_t>(last + 1)};
    rays_.insert(rays_.end(), merged_.begin(), merged_.begin() + static_cast<std::ptrdiff_t>(last + 1));
}

} // namespace stallscope
