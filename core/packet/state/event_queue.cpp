#include "core/packet/state/event_queue.h"

#include <algorithm>
#include <tuple>

namespace stallscope {
namespace {

/// A total order, so that any standard library's heap gives the same run.
struct IsLater {
    bool operator()(const Event& left, const Event& right) const {
        if (left.time != right.time) {
            return left.time > right.time;
        }
        using Tie = std::tuple<EventKind, std::uint32_t, std::uint32_t>;
        return Tie(left.kind, left.id, left.detail) > Tie(right.kind, right.id, right.detail);
    }
};

} // namespace

EventQueue::EventQueue() {
    heads_.fill(never);
}

void EventQueue::addLane(Ticks delay) {
    if (laneCount_ < maxLanes && std::count(delays_.begin(), delays_.begin() + laneCount_, delay) == 0) {
        delays_[laneCount_++] = delay;
    }
}

void EventQueue::grow(Lane& lane) {
    std::rotate(lane.ring.begin(), lane.ring.begin() + static_cast<std::ptrdiff_t>(lane.first & lane.mask),
                lane.ring.end());
    lane.first = 0;
    lane.end = lane.ring.size();
    lane.ring.resize(2 * lane.ring.size());
    lane.mask = lane.ring.size() - 1;
}

void EventQueue::addToHeap(const Event& event) {
    heap_.push_back(event);
    std::push_heap(heap_.begin(), heap_.end(), IsLater{});
    heads_[maxLanes] = heap_.front().time;
}

Event EventQueue::popHeap() {
    std::pop_heap(heap_.begin(), heap_.end(), IsLater{});
    const Event event = heap_.back();
    heap_.pop_back();
    heads_[maxLanes] = heap_.empty() ? never : heap_.front().time;
    return event;
}

} // namespace stallscope
