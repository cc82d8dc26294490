#pragma once

#include "core/packet/network/traffic_classes.h"
#include "core/packet/state/run_state.h"

#include <utility>
#include <vector>

namespace stallscope {

/// Running totals of one port, and peaks since the recorder last took them.
struct PortCounters {
    std::int64_t sentBytes = 0;
    std::uint32_t losses = 0;
    std::uint32_t overflows = 0;
    std::uint32_t marks = 0;
    std::uint32_t pauses = 0;
    std::uint32_t replays = 0;
    /// Up to the last resume.
    Ticks pausedTime{};
    float peakQueued = 0;
    float peakHeld = 0;
};

/// One direction of a link, at its sending end.
struct Port {
    PacketId sending = noId;
    VertexId tail = 0;
    VertexId head = 0;
    /// Flaps that keep it black-holed.
    std::uint16_t blackHoles = 0;
    bool mayLose = false;
    /// One bit for each class.
    std::uint64_t pausedClasses = 0;
    double ticksPerByte = 0;
    /// From the last byte leaving until the far end has the packet: the cable, and a switch's latency.
    Ticks flightTime{};
    /// In all classes.
    std::int64_t queuedBytes = 0;
    Ticks pausedSince{};
    PortCounters counters;

    bool isPaused(ClassId id) const { return (pausedClasses >> id & 1U) != 0; }
};

/// Puts packets on the wire, one at a time at each port, and loses some of them there.
///
/// A scheduled fabric has as many ports again: the *credit port* of a port
/// into a NIC stands for the virtual output queues of all leaves, which its scheduler drains at its rate.
class Ports {
public:
    explicit Ports(RunState& run);

    std::size_t size() const { return ports_.size(); }
    std::uint32_t portCount() const { return portCount_; }
    PortId creditPortOf(PortId port) const { return portCount_ + port; }
    Port& operator[](PortId port) { return ports_[port]; }
    const Port& operator[](PortId port) const { return ports_[port]; }
    TrafficClasses& classes() { return classes_; }
    const TrafficClasses& classes() const { return classes_; }

    /// The port must be free. `done` is raised when the last byte has left.
    void transmit(PortId portId, PacketId id, EventKind done) {
        Port& port = ports_[portId];
        Packet& packet = run_.packets[id];
        const std::uint32_t bytes = cellBytes_ == 0 ? packet.bytes : bytesInCells(portId, packet.bytes);
        port.sending = id;
        port.counters.sentBytes += bytes;
        if (classes_.weighs()) {
            classes_.charge(portId, packet.trafficClass, bytes);
        }
        if (!credits_.empty()) {
            spendCredit(portId, packet);
        }
        const Ticks onWire = roundedTicks(bytes * port.ticksPerByte);
        run_.events.after(retries_ && port.mayLose ? withReplays(portId, packet, onWire) : onWire, done,
                          portId);
    }
    /// Frees a port whose packet has left, and sends that on to the far end.
    void finish(PortId portId) {
        Port& port = ports_[portId];
        const PacketId id = std::exchange(port.sending, noId);
        Packet& packet = run_.packets[id];
        packet.ingress = portId;
        ++packet.hops;
        ++hops_;
        if (port.mayLose && corrupts(portId, packet) && !run_.isScheduled()) {
            returnCredit(packet);
            run_.events.after({}, EventKind::Lost, id);
        } else if (port.head >= gpuCount_) {
            run_.events.after(port.flightTime, EventKind::AtSwitch, id);
        } else {
            run_.events.after(port.flightTime + (skew_ > 0 && packet.hops > 2 ? drawSkew() : Ticks{}),
                              EventKind::AtNic, id);
        }
    }

    /// The packet no longer takes room behind the port that it last crossed. Does nothing without credits.
    void returnCredit(const Packet& packet);
    /// With the `detail` of a credit event. True when that lets the port send again.
    bool takeCredit(PortId port, std::uint32_t detail);

    void setPaused(PortId port, ClassId id, bool isPaused);
    /// How long any of its classes has been paused, up to `until`.
    Ticks pausedTime(PortId port, Ticks until) const;
    void setBlackHoled(LinkId link, bool isBlackHoled);
    /// How often a data packet has crossed a link.
    std::int64_t hops() const { return hops_; }

private:
    /// −ln of the chance to get through, as a sum of two parts, and what is left until the next loss.
    struct Hazard {
        double perPacket = 0;
        double perByte = 0;
        double left = 0;
    };

    void addHazards();
    bool drawsError(PortId port, const Packet& packet);
    bool corrupts(PortId port, Packet& packet);
    /// How long the packet keeps the port. One that outlasts the replays is left corrupted.
    Ticks withReplays(PortId port, Packet& packet, Ticks onWire);
    void spendCredit(PortId port, const Packet& packet);
    std::int64_t& creditOf(PortId port, ClassId id) { return credits_[port * classes_.count() + id]; }
    std::uint32_t bytesInCells(PortId port, std::uint32_t bytes) const;
    Ticks drawSkew() { return toTicks(Seconds{skew_ * random_.exponential()}); }

    RunState& run_;
    std::uint32_t portCount_;
    std::uint32_t gpuCount_;
    std::vector<Port> ports_;
    std::vector<Hazard> hazards_;
    TrafficClasses classes_;
    RandomStream random_;
    /// 0 without cells.
    std::uint32_t cellBytes_;
    /// The mean extra delay in seconds of a packet that had a choice of paths. 0 where order does not matter.
    double skew_;
    bool retries_;
    /// In blocks, by port and class. Empty without credits.
    std::vector<std::int64_t> credits_;
    std::int64_t hops_ = 0;
};

} // namespace stallscope
