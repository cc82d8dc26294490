#include "core/packet/network/switches.h"

#include <algorithm>

namespace stallscope {

Switches::Switches(RunState& run, Ports& ports, Forwarding& forwarding)
    : run_(run), ports_(ports), forwarding_(forwarding), thresholds_(run.thresholds),
      levels_(thresholds_.ofAllPorts()), classCount_(ports.classes().count()),
      isScheduled_(run.isScheduled()),
      pauseDelay_(levels_.empty() ? Ticks{} : toTicks(levels_.front().pauseDelay)),
      grantDelay_(toTicks(
          std::max<Seconds>(Seconds{}, run.scenario.routing.grantLatency -
                                           Seconds{thresholds_.packet / run.cableRate.bytesPerSecond()}))),
      random_(run.key / Purpose::Failure), egress_(ports.size() * classCount_),
      ingress_(ports.portCount() * classCount_), used_(run.fabric().vertices().size()) {
    if (isScheduled_ || thresholds_.pauses) {
        run.events.addLane(isScheduled_ ? grantDelay_ : pauseDelay_);
    }
}

void Switches::receive(PacketId id) {
    Packet& packet = run_.packets[id];
    const VertexId at = ports_[packet.ingress].head;
    if (isScheduled_ && packet.hops == 1) {
        if (const PortId last = forwarding_.lastPort(at, packet.route);
            last != noId && ports_[last].tail != at) {
            enqueue(ports_.creditPortOf(last), id);
            return;
        }
    }
    const PortId port = forwarding_.forward(at, packet);
    if (port == noId) {
        ports_.returnCredit(packet);
        lose(id, PacketStatus::Corrupted);
    } else if (thresholds_.pauses && !takeIn(packet)) {
        ++ports_[packet.ingress].counters.overflows;
        lose(id, PacketStatus::Dropped);
    } else if (thresholds_.pauses || isScheduled_ || hasRoom(port, packet)) {
        enqueue(port, id);
    } else {
        overflow(port, id);
    }
}

void Switches::release(PacketId id) {
    Packet& packet = run_.packets[id];
    if (const PortId port = forwarding_.forward(ports_[packet.ingress].head, packet); port != noId) {
        enqueue(port, id);
    } else {
        lose(id, PacketStatus::Corrupted);
    }
}

/// Counts a packet against its ingress port and pauses that at XOFF. False when the headroom is used up.
bool Switches::takeIn(const Packet& packet) {
    Ingress& ingress = ingress_[slotOf(packet.ingress, packet.trafficClass)];
    const std::int64_t bytes = ingress.bytes + packet.bytes;
    Port& port = ports_[packet.ingress];
    if (ingress.pausedAt >= 0) {
        if (static_cast<double>(bytes - ingress.pausedAt) > levels_[packet.ingress].headroom) {
            return false;
        }
    } else if (!thresholds_.hasCredits &&
               static_cast<double>(bytes) > thresholds_.xoff(levels_[packet.ingress], freeBytes(port.head))) {
        ingress.pausedAt = bytes;
        signal(EventKind::Pause, packet);
    }
    ingress.bytes = bytes;
    port.counters.peakHeld = std::max(port.counters.peakHeld, static_cast<float>(bytes));
    return true;
}

void Switches::letOut(const Packet& packet) {
    Ingress& ingress = ingress_[slotOf(packet.ingress, packet.trafficClass)];
    ingress.bytes -= packet.bytes;
    ports_.returnCredit(packet);
    if (ingress.pausedAt >= 0 &&
        (ingress.bytes == 0 ||
         static_cast<double>(ingress.bytes) <=
             thresholds_.xon(levels_[packet.ingress], freeBytes(ports_[packet.ingress].head)))) {
        ingress.pausedAt = -1;
        signal(EventKind::Resume, packet);
    }
}

/// Only a lane keeps the order of a pause and a resume that are sent at one instant, so without one the
/// second comes a tick later.
void Switches::signal(EventKind kind, const Packet& packet) {
    const Ticks delay = toTicks(levels_[packet.ingress].pauseDelay);
    Ticks& last = ingress_[slotOf(packet.ingress, packet.trafficClass)].lastSignal;
    last = std::max(run_.now() + delay, delay == pauseDelay_ ? last : last + Ticks{1});
    run_.events.at(last, kind, packet.ingress, packet.trafficClass);
}

/// A dynamic threshold with alpha 1: a queue may take as much as is left free.
bool Switches::hasRoom(PortId port, const Packet& packet) const {
    const std::int64_t queued = egress_[slotOf(port, packet.trafficClass)].bytes;
    return queued == 0 || static_cast<double>(queued + packet.bytes) <= freeBytes(ports_[port].tail);
}

/// Real arrivals jitter, so which of those that meet a full queue gets its last place is random. On an exact
/// clock the same sender would always win, so the winner is drawn.
void Switches::overflow(PortId port, PacketId id) {
    Packet& packet = run_.packets[id];
    Egress& queue = egress_[slotOf(port, packet.trafficClass)];
    if (!queue.packets.empty() && random_.below(++queue.contenders) == 0) {
        if (Packet& last = run_.packets[queue.packets.last]; last.queuePair != packet.queuePair) {
            addBytes(port, packet.trafficClass, std::int64_t{packet.bytes} - last.bytes);
            std::swap(packet, last);
            last.next = noId;
            if (!run_.sendTimes.empty()) {
                std::swap(run_.sendTimes[id], run_.sendTimes[queue.packets.last]);
            }
        }
    }
    ++ports_[port].counters.overflows;
    lose(id, run_.scenario.protocol() == Protocol::Trimming ? PacketStatus::Trimmed : PacketStatus::Dropped);
}

void Switches::lose(PacketId id, PacketStatus status) {
    run_.packets[id].status = status;
    run_.events.after({}, EventKind::Lost, id);
}

void Switches::addBytes(PortId portId, ClassId id, std::int64_t bytes) {
    Port& port = ports_[portId];
    egress_[slotOf(portId, id)].bytes += bytes;
    port.queuedBytes += bytes;
    used_[port.tail] += bytes;
}

void Switches::enqueue(PortId portId, PacketId id) {
    const Packet& packet = run_.packets[id];
    Port& port = ports_[portId];
    addBytes(portId, packet.trafficClass, packet.bytes);
    // A free port has only paused classes waiting.
    if (port.sending == noId && !port.isPaused(packet.trafficClass)) {
        transmit(portId, id);
        return;
    }
    Egress& queue = egress_[slotOf(portId, packet.trafficClass)];
    queue.packets.push(run_.packets, id);
    queue.contenders = 1;
    port.counters.peakQueued = std::max(port.counters.peakQueued, static_cast<float>(port.queuedBytes));
}

void Switches::transmit(PortId port, PacketId id) {
    Packet& packet = run_.packets[id];
    const auto behind = static_cast<double>(egress_[slotOf(port, packet.trafficClass)].bytes - packet.bytes);
    if (!isScheduled_ && behind > levels_[port].markFrom &&
        random_.uniform() < levels_[port].markChance(behind)) {
        packet.isMarked = true;
        ++ports_[port].counters.marks;
    }
    ports_.transmit(port, id, EventKind::SwitchPortFree);
}

void Switches::portFreed(PortId portId) {
    Port& port = ports_[portId];
    const Packet& packet = run_.packets[port.sending];
    addBytes(portId, packet.trafficClass, -std::int64_t{packet.bytes});
    if (thresholds_.pauses) {
        letOut(packet);
    }
    if (portId < ports_.portCount()) {
        ports_.finish(portId);
    } else {
        run_.events.after(grantDelay_, EventKind::Granted, std::exchange(port.sending, noId));
    }
    sendNext(portId);
}

void Switches::sendNext(PortId portId) {
    const Port& port = ports_[portId];
    if (port.queuedBytes == 0 || port.sending != noId) {
        return;
    }
    const auto isReady = [&](ClassId id) {
        return !egress_[slotOf(portId, id)].packets.empty() && !port.isPaused(id);
    };
    if (const std::optional<ClassId> chosen = ports_.classes().choose(portId, isReady)) {
        transmit(portId, egress_[slotOf(portId, *chosen)].packets.pop(run_.packets));
    }
}

double Switches::heldBytes(PortId port) const {
    return static_cast<double>(
        std::ranges::max(std::span(ingress_).subspan(slotOf(port, 0), classCount_), {}, &Ingress::bytes)
            .bytes);
}

} // namespace stallscope
