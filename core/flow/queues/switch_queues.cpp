#include "core/flow/queues/switch_queues.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stallscope {

SwitchQueues::SwitchQueues(const QueueSetting& setting, const QueueSample& sample, Trains& trains,
                           RandomKey key)
    : sample_(sample), thresholds_(setting.thresholds), trains_(trains), random_(key),
      packetBytes_(sample.hops.size()), ports_(sample.ports.size()), free_(sample.buffers) {
    for (const QueueSample::Source& source : sample.traffics) {
        if (std::ranges::count(classes_, source.trafficClass) == 0) {
            classes_.push_back(source.trafficClass);
        }
    }
    std::ranges::stable_sort(classes_, std::greater{}, &TrafficClass::priority);
    queues_.resize(ports_.size() * classes_.size());
    for (std::uint32_t index = 0; index < sample.pairs.size(); ++index) {
        const QueueSample::QueuePair& pair = sample.pairs[index];
        const TrafficClass& own = sample.traffics[pair.traffic].trafficClass;
        classOfPair_.push_back(
            static_cast<std::uint32_t>(std::ranges::find(classes_, own) - classes_.begin()));
        for (std::uint32_t hop = pair.firstHop; hop < pair.firstHop + pair.hopCount; ++hop) {
            packetBytes_[hop] = pair.packetBytes * sample.hops[hop].weight;
            queueOf(sample.hops[hop].port, index).weight += own.weight * sample.hops[hop].weight;
        }
    }
    for (std::uint32_t port = 0; port < ports_.size(); ++port) {
        if (sample.ports[port].tail != noId) {
            order_.push_back(port);
        }
    }
    std::ranges::stable_sort(order_, {}, [&](std::uint32_t port) { return sample.ports[port].hop; });
    for (std::uint32_t queue = 0; thresholds_.pauses && queue < queues_.size(); ++queue) {
        if (queues_[queue].weight > 0 && sample.ports[queue / classes_.size()].head != noId) {
            pausable_.emplace_back(queue, queue / classes_.size());
        }
    }
}

void SwitchQueues::passOn(std::uint32_t id) {
    Train& train = trains_[id];
    const QueueSample::QueuePair& pair = sample_.pairs[train.pair];
    ++hops_;
    if (train.hop + 1 == pair.firstHop + pair.hopCount) {
        arrived.push_back(id);
        return;
    }
    const std::uint32_t from = sample_.hops[train.hop].port;
    Queue& before = queueOf(from, train.pair);
    if (const double bytes = bytesOf(train, train.hop); before.held + bytes > before.mostHeld) [[unlikely]] {
        const double lost = std::min(bytes, before.held + bytes - before.mostHeld);
        ports_[from].dropped += lost;
        const auto left = static_cast<std::uint32_t>(train.packets * (1 - lost / bytes) + random_.uniform());
        if (!keep(id, left, left, train.packets - left)) {
            return;
        }
    }
    before.held += bytesOf(train, train.hop);
    const std::uint32_t port = sample_.hops[++train.hop].port;
    Queue& queue = queueOf(port, train.pair);
    queue.incoming.push(trains_, id);
    queue.incomingBytes += bytesOf(train, train.hop);
    ++ports_[port].trains;
    ++waiting_;
}

void SwitchQueues::serve(double start, double end) {
    overload_ = 0;
    for (const std::uint32_t port : order_) {
        if (ports_[port].trains > 0) {
            admit(port, start, end);
            transmit(port, start, end);
        }
    }
    updatePauses(start, end);
}

/// A tick's trains arrive side by side, so all lose the same share, and all see the tick's mean depth.
void SwitchQueues::admit(std::uint32_t port, double start, double end) {
    const QueueSample::Port& spec = sample_.ports[port];
    PortState& state = ports_[port];
    const double onWire = std::max(0.0, state.freeAt - start) * spec.capacity;
    double capacityLeft = (end - start) * spec.capacity;
    for (Queue& queue : queuesAt(port)) {
        const double served = queue.isPaused ? 0 : capacityLeft;
        const double before = queue.bytes + onWire;
        state.offered += queue.incomingBytes;
        if (!thresholds_.pauses && queue.incomingBytes > 0) {
            // A queue may take as much as is left free.
            const double limit = (free_[spec.tail] + queue.bytes * spec.likeQueues) / (1 + spec.likeQueues);
            if (const double room = limit + served - before; queue.incomingBytes > room) {
                dropExcess(port, queue, std::max(0.0, room / queue.incomingBytes));
            }
        }
        overload_ = std::max(overload_, queue.incomingBytes / ((end - start) * spec.capacity));
        const double after = std::max(0.0, before + queue.incomingBytes - served);
        queue.markChance = spec.levels.markChance((before + after) / 2);
        capacityLeft -= std::min(served, queue.bytes + queue.incomingBytes);
        if (!queue.incoming.empty()) {
            if (queue.trains.empty()) {
                queue.virtualTime = std::max(queue.virtualTime, state.virtualTime);
            }
            queue.trains.append(trains_, std::exchange(queue.incoming, {}));
        }
        queue.bytes += queue.incomingBytes;
        free_[spec.tail] -= std::exchange(queue.incomingBytes, 0) * spec.likeQueues;
    }
}

void SwitchQueues::dropExcess(std::uint32_t port, Queue& queue, double kept) {
    ports_[port].dropped += queue.incomingBytes * (1 - kept);
    queue.incomingBytes = 0;
    for (Fifo offered = std::exchange(queue.incoming, {}); !offered.empty();) {
        const std::uint32_t id = offered.pop(trains_);
        if (thin(id, kept)) {
            queue.incoming.push(trains_, id);
            queue.incomingBytes += bytesOf(trains_[id], trains_[id].hop);
        } else {
            --ports_[port].trains;
            --waiting_;
        }
    }
}

/// Keeps each packet with that chance. False when none is left, and the train with it.
bool SwitchQueues::thin(std::uint32_t id, double kept) {
    Train& train = trains_[id];
    // How many packets in a row have an outcome of that chance.
    const auto runOf = [&](double chance, std::uint32_t most) {
        const double uniform = random_.uniform();
        return uniform >= chance ? 0U
               : most <= 1       ? most
                                 : static_cast<std::uint32_t>(std::min<double>(
                                 most, std::log(uniform) / std::log(std::min(chance, 1 - 1e-12))));
    };
    const std::uint32_t head = runOf(kept, train.packets);
    if (head == train.packets) {
        return true;
    }
    // After the first loss come packets of either fate, the last that is kept, and the lost end.
    const std::uint32_t rest = train.packets - head - 1;
    const std::uint32_t lostEnd = runOf(1 - kept, rest);
    const std::uint32_t left =
        head + (lostEnd == rest
                    ? 0
                    : 1 + static_cast<std::uint32_t>((rest - lostEnd - 1) * kept + random_.uniform()));
    return keep(id, head, left, lostEnd + (lostEnd == rest ? 1 : 0));
}

bool SwitchQueues::keep(std::uint32_t id, std::uint32_t intact, std::uint32_t left, std::uint32_t lostAtEnd) {
    Train& train = trains_[id];
    losses.push_back({train.pair, train.serial, train.packets - left});
    train.intact = std::min(train.intact, intact);
    train.lostAtEnd += lostAtEnd;
    train.packets = left;
    if (left == 0) {
        trains_.remove(id);
    }
    return left > 0;
}

/// Higher priorities go first, and the classes of one priority by start-time fair queueing.
SwitchQueues::Queue* SwitchQueues::nextQueue(std::uint32_t port) {
    Queue* best = nullptr;
    int priority = 0;
    for (std::size_t index = 0; index < classes_.size(); ++index) {
        Queue& queue = queuesAt(port)[index];
        if (!queue.trains.empty() && !queue.isPaused &&
            (!best || (classes_[index].priority == priority && queue.virtualTime < best->virtualTime))) {
            best = &queue;
            priority = classes_[index].priority;
        }
    }
    return best;
}

void SwitchQueues::transmit(std::uint32_t port, double start, double end) {
    const QueueSample::Port& spec = sample_.ports[port];
    PortState& state = ports_[port];
    const double perByte = 1 / spec.capacity;
    state.freeAt = std::max(state.freeAt, start);
    for (Queue* queue = nullptr; state.freeAt < end && (queue = nextQueue(port)) != nullptr;) {
        const std::uint32_t id = queue->trains.pop(trains_);
        Train& train = trains_[id];
        const double bytes = bytesOf(train, train.hop);
        queue->bytes -= bytes;
        free_[spec.tail] += bytes * spec.likeQueues;
        Queue& before = queueOf(sample_.hops[train.hop - 1].port, train.pair);
        before.held -= bytesOf(train, train.hop - 1);
        before.letOut += bytesOf(train, train.hop - 1);
        if (classes_.size() > 1) {
            state.virtualTime = queue->virtualTime;
            queue->virtualTime += bytes / queue->weight;
        }
        state.freeAt += bytes * perByte;
        train.time = std::max(train.time, state.freeAt);
        train.markChance += (1 - train.markChance) * static_cast<float>(queue->markChance);
        --state.trains;
        --waiting_;
        passOn(id);
    }
}

void SwitchQueues::updatePauses(double start, double end) {
    for (const auto& [index, port] : pausable_) {
        Queue& queue = queues_[index];
        if (queue.held < 1 && !queue.isAskedToPause && !queue.isPaused) {
            queue.letOut = 0;
            continue;
        }
        const QueueSample::Port& spec = sample_.ports[port];
        const double free = std::max(0.0, free_[spec.head]);
        ports_[port].pausedTime += queue.isPaused ? end - start : 0;
        if (queue.isAskedToPause ? queue.held <= std::max(1.0, thresholds_.xon(spec.levels, free))
                                 : queue.held > std::max(1.0, thresholds_.xoff(spec.levels, free))) {
            queue.isAskedToPause = !queue.isAskedToPause;
            // Trains take no time on the wire, so the frame takes the whole loop. A sender counts its own
            // credits.
            pauseFrames_.push({start + (thresholds_.hasCredits ? 0 : spec.pauseLoop), framesSent_++, index,
                               queue.isAskedToPause});
        }
        if (spec.levels.headroom < spec.levels.neededHeadroom) {
            // A tick's trains come before it lets any out.
            queue.mostHeld =
                thresholds_.xoff(spec.levels, free) + spec.levels.headroom + std::exchange(queue.letOut, 0);
        }
    }
    for (; !pauseFrames_.empty() && pauseFrames_.top().due <= end; pauseFrames_.pop()) {
        queues_[pauseFrames_.top().queue].isPaused = pauseFrames_.top().pauses;
    }
}

double SwitchQueues::pausedTime() const {
    return ports_.empty() ? 0 : std::ranges::max(ports_, {}, &PortState::pausedTime).pausedTime;
}

bool SwitchQueues::isDeadlocked() const {
    return waiting_ > 0 && pauseFrames_.empty() && std::ranges::all_of(queues_, [](const Queue& queue) {
               return queue.incoming.empty() && (queue.trains.empty() || queue.isPaused);
           });
}

bool SwitchQueues::hasDropped() const {
    return std::ranges::any_of(ports_, [](const PortState& port) { return port.dropped > 0; });
}

void SwitchQueues::addMarks(QueueMarks& marks) const {
    for (std::size_t port = 0; port < ports_.size(); ++port) {
        if (const PortState& state = ports_[port]; state.pausedTime > 0 || state.dropped > 0) {
            QueueMark& mark = marks[sample_.ports[port].id];
            mark.paused = mark.paused || state.pausedTime > 0;
            mark.dropped =
                std::max(mark.dropped, state.dropped / std::max({state.offered, state.dropped, 1.0}));
        }
    }
}

} // namespace stallscope
