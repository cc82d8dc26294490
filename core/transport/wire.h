#pragma once

#include "core/fabric/routing/path_length.h"
#include "core/scenario/scenario.h"

namespace stallscope {

/// A message as the scale-out fabric carries it.
struct WireMessage {
    double operations = 0;
    double packets = 0;
    /// With headers.
    double bytes = 0;
    double largestPacketBytes = 0;

    bool operator==(const WireMessage&) const = default;
};

Bytes headerSize(const TransportSpec& transport);

/// Splits a message into operations, and each operation into packets.
WireMessage onTheWire(Bytes message, const TransportSpec& transport);

inline WireMessage fullPacket(const TransportSpec& transport) {
    return onTheWire(std::min(transport.mtu, transport.operationSize), transport);
}

/// Times over idle links and the switches between them, which store and forward.
class PathLatency {
public:
    explicit PathLatency(const FabricSpec& fabric);

    /// From a message's last byte leaving the NIC to its arrival.
    Seconds oneWay(const PathLength& path, const WireMessage& message) const {
        return path.cables + (path.links - 1) * (switch_ + Seconds{message.largestPacketBytes /
                                                                   cableRate_.bytesPerSecond()});
    }
    /// From a packet leaving the NIC until the small answer to it is back.
    Seconds roundTrip(const PathLength& path, const WireMessage& message) const {
        return oneWay(path, message) + oneWay(path, {});
    }

private:
    Seconds switch_;
    DataRate cableRate_;
};

/// How long a sender first waits for a lost packet that nothing follows.
Seconds packetTimeout(const TransportSpec& transport);

} // namespace stallscope
