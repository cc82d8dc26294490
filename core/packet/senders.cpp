#include "core/packet/senders.h"

#include "core/base/sorted_range.h"
#include "core/flow/recovery.h"

#include <algorithm>
#include <limits>

namespace stallscope {

Senders::Senders(RunState& run, Ports& ports, Forwarding& forwarding, const Receivers& receivers,
                 std::span<const QueuePairSpec> specs)
    : run_(run), ports_(ports), forwarding_(forwarding), receivers_(receivers), specs_(specs),
      transport_(run.scenario.transport), goesBack_(transport_.protocol == Protocol::GoBackN),
      usesDcqcn_(transport_.congestionControl == CongestionControl::Dcqcn),
      usesFlowlets_(run.scenario.routing.scheme == RoutingScheme::Flowlet),
      operationLoss_(run.scenario.loss.per == LossUnit::Operation ? run.scenario.loss.rate.value : 0),
      lineTicksPerByte_(1e12 / run.scenario.fabric.linkRate.bytesPerSecond()),
      timeout_(toTicks(packetTimeout(transport_))), flowletGap_(toTicks(run.scenario.routing.flowletGap)),
      random_(run.key / Purpose::Transfers), ready_(ports.channelCount() * ports.classes().count()),
      isStopped_(run.counts.size()) {
    const bool growsFreely = transport_.protocol == Protocol::Tcp &&
                             transport_.congestionControl != CongestionControl::Window && !run.isScheduled();
    const Window window(run.thresholds.window,
                        growsFreely ? std::numeric_limits<double>::infinity() : run.thresholds.window);
    ends_.reserve(specs.size());
    for (const QueuePairSpec& spec : specs) {
        ends_.push_back(
            {.trafficClass = ports.classes().classOf(spec.job), .course = spec.course, .window = window});
    }
}

void Senders::post(QueuePairId id) {
    ends_[id].end += specs_[id].packetCount;
    wake(id);
}

/// One that must only wait for its time gets an event for then.
bool Senders::maySendNow(QueuePairId id) {
    SendingEnd& end = ends_[id];
    const bool resends = mustResend(end);
    end.state = SendingEnd::State::Idle;
    if ((!resends && end.fresh == end.end) || !end.window.admits(inFlight(end)) ||
        isStopped_[specs_[id].job] != 0) {
        return false;
    }
    if (const Ticks due = resends ? end.pacedUntil : std::max(end.pacedUntil, end.heldUntil);
        due > run_.now()) {
        end.state = SendingEnd::State::Pacing;
        run_.events.at(due, EventKind::MaySend, id);
        return false;
    }
    return true;
}

void Senders::wake(QueuePairId id) {
    SendingEnd& end = ends_[id];
    if (end.state == SendingEnd::State::Idle && maySendNow(id)) {
        end.state = SendingEnd::State::Ready;
        readyAt(end.course.port, end.trafficClass).push(ends_, id);
        sendNext(end.course.port);
    }
}

void Senders::resumePacing(QueuePairId id) {
    ends_[id].state = SendingEnd::State::Idle;
    wake(id);
}

void Senders::sendNext(ChannelId channel) {
    const Port& port = ports_[channel];
    const auto isReady = [&](ClassId id) { return !readyAt(channel, id).empty() && !port.isPaused(id); };
    while (port.sending == noId) {
        const std::optional<ClassId> chosen = ports_.classes().choose(channel, isReady);
        if (!chosen) {
            return;
        }
        const QueuePairId id = readyAt(channel, *chosen).pop(ends_);
        if (!maySendNow(id)) {
            continue;
        }
        updateCourse(id);
        if (ends_[id].course.port != channel) {
            wake(id);
            continue;
        }
        send(id);
        ends_[id].state = SendingEnd::State::Ready;
        readyAt(channel, *chosen).push(ends_, id);
    }
}

/// A first flowlet takes the path that the flow engine gives it.
void Senders::updateCourse(QueuePairId id) {
    SendingEnd& end = ends_[id];
    const bool startsFlowlet = usesFlowlets_ && !end.isInFlowlet;
    if (!startsFlowlet && end.epoch == forwarding_.epoch()) {
        return;
    }
    const QueuePairSpec& spec = specs_[id];
    if (end.isInFlowlet) {
        forwarding_.addFlowlets(end.course.path, -1);
    }
    const RandomKey key = run_.key / Purpose::Hash / id / (usesFlowlets_ ? end.nextSerial : 0);
    const ChannelId port =
        forwarding_.epoch() == 0 ? spec.course.port : forwarding_.workingPort(spec.course.port, spec.to, key);
    PathId path = usesFlowlets_ ? end.course.path : spec.course.path;
    if (path != noId && ((startsFlowlet && end.nextSerial > 0) || forwarding_.avoids(path))) {
        const PathId picked = forwarding_.pickPath(port, spec.to, key);
        path = picked != noId ? picked : path;
    }
    end.course = {path != noId ? forwarding_.channelAt(path) : port, path};
    end.epoch = forwarding_.epoch();
    if (usesFlowlets_) {
        forwarding_.addFlowlets(path, 1);
    }
    if (startsFlowlet) {
        end.isInFlowlet = true;
        run_.events.after(flowletGap_, EventKind::FlowletOver, id);
    }
}

void Senders::checkFlowlet(QueuePairId id) {
    SendingEnd& end = ends_[id];
    if (end.lastSend + flowletGap_ > run_.now()) {
        run_.events.at(end.lastSend + flowletGap_, EventKind::FlowletOver, id);
        return;
    }
    end.isInFlowlet = false;
    forwarding_.addFlowlets(end.course.path, -1);
}

void Senders::send(QueuePairId id) {
    SendingEnd& end = ends_[id];
    const QueuePairSpec& spec = specs_[id];
    Packet packet{.queuePair = id,
                  .serial = end.nextSerial++,
                  .route = end.course.path != noId ? end.course.path + 1 : spec.to,
                  .trafficClass = end.trafficClass};
    const bool wasIdle = inFlight(end) == 0;
    const std::uint32_t freshBefore = end.fresh;
    fillIn(id, packet);
    end.inFlight += !goesBack_ || packet.isDoomed ? 1 : 0;
    end.sentBytes += packet.bytes;
    ++run_.counts[spec.job].sent;

    const Ticks onWire = roundedTicks(packet.bytes * ports_[end.course.port].ticksPerByte);
    end.lastSend = run_.now() + onWire;
    if (const double rate = usesDcqcn_ ? end.dcqcn.rateAt(run_.now()) : 1; rate < 1) {
        // Time spent waiting for the port counts towards the gap, up to one gap.
        const Ticks gap = roundedTicks(packet.bytes * lineTicksPerByte_ / rate);
        end.pacedUntil = std::max(end.pacedUntil, run_.now() - gap) + gap;
    }
    if (wasIdle) {
        startTimer(id);
    }
    if (end.fresh != freshBefore && end.fresh == end.end) {
        run_.events.after(onWire, EventKind::PartSent, spec.connection);
    }
    ports_.transmit(end.course.port, run_.packets.add(packet), EventKind::NicPortFree);
}

/// Picks the data of a queue pair's next packet.
void Senders::fillIn(QueuePairId id, Packet& packet) {
    SendingEnd& end = ends_[id];
    const QueuePairSpec& spec = specs_[id];
    const bool resends = mustResend(end);
    if (resends && !goesBack_) {
        packet.sequence = end.missed.back();
        end.missed.pop_back();
    } else {
        packet.sequence = resends ? end.rewound++ : end.fresh;
    }
    const std::uint32_t place = spec.firstPacket + packet.sequence % spec.packetCount;
    packet.bytes = spec.cutting.bytesOf(place);
    if (resends) {
        ++run_.counts[spec.job].resent;
    } else if (operationLoss_ > 0 && isDoomed(id, place)) {
        packet.isDoomed = true;
        if (--end.doomedLeft == 0) {
            holdConnection(id);
        }
    } else {
        end.rewound = ++end.fresh;
    }
}

/// The queue pair that comes to an operation's first packet draws whether it is lost, and sends it in vain.
bool Senders::isDoomed(QueuePairId id, std::uint32_t place) {
    SendingEnd& end = ends_[id];
    const Cutting& cutting = specs_[id].cutting;
    if (end.doomedLeft == 0 && place % cutting.inOperation == 0) {
        const bool isLost = random_.uniform() < operationLoss_;
        end.doomedLeft = isLost ? std::min(cutting.inOperation, cutting.packets - place) : 0;
        end.operationLosses = isLost ? end.operationLosses + 1 : 0;
        run_.losses[specs_[id].connection] += isLost ? 1 : 0;
        run_.counts[specs_[id].job].resent += end.doomedLeft;
    }
    return end.doomedLeft > 0;
}

void Senders::holdConnection(QueuePairId id) {
    const ConnectionId connection = specs_[id].connection;
    const Ticks until =
        std::min(longestRun, std::max(run_.now(), ends_[id].heldUntil) + toTicks(transport_.timeout));
    for (const QueuePairSpec& spec : itemsWith(specs_, &QueuePairSpec::connection, connection)) {
        ends_[&spec - specs_.data()].heldUntil = until;
    }
    ++run_.counts[specs_[id].job].timeouts;
    if (ends_[id].operationLosses > static_cast<std::uint32_t>(transport_.retries)) {
        run_.events.at(until - Ticks{1}, EventKind::GaveUp, connection);
    }
}

double Senders::allowedShare(QueuePairId id, Ticks at) const {
    Dcqcn dcqcn = ends_[id].dcqcn;
    const double inTrip =
        static_cast<double>(toTicks(run_.thresholds.longestTrip).count()) / lineTicksPerByte_;
    return std::min(dcqcn.rateAt(at), ends_[id].window.size() * run_.thresholds.packet / inTrip);
}

} // namespace stallscope
