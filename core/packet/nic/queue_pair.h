#pragma once

#include "core/fabric/routing/path_length.h"
#include "core/packet/state/clock.h"
#include "core/packet/state/packet.h"
#include "core/scenario/scenario.h"
#include "core/transport/congestion_window.h"
#include "core/transport/dcqcn.h"

#include <vector>

namespace stallscope {

/// How a message is cut into operations and packets.
struct Segmentation {
    Segmentation() = default;
    Segmentation(Bytes message, const TransportSpec& transport);

    std::uint32_t bytesOf(std::uint32_t packet) const {
        if (packet + 1 == packets) {
            return lastBytes;
        }
        return operationEndBytes != fullBytes && (packet + 1) % inOperation == 0 ? operationEndBytes
                                                                                 : fullBytes;
    }

    std::uint32_t packets = 1;
    std::uint32_t inOperation = 1;
    // On the wire.
    std::uint32_t fullBytes = 0;
    std::uint32_t operationEndBytes = 0;
    std::uint32_t lastBytes = 0;
};

/// Where a queue pair's packets go.
struct SendPath {
    /// Out of the NIC.
    PortId port = 0;
    /// `noId` where packets are spread over all paths.
    PathId path = noId;
};

/// What does not change about a queue pair. It sends the same stretch of each of its connection's messages.
struct QueuePairSpec {
    ConnectionId connection = 0;
    std::uint32_t job = 0;
    SendPath sendPath;
    GpuId to = 0;
    PathLength length;
    Segmentation segmentation;
    std::uint32_t firstPacket = 0;
    std::uint32_t packetCount = 0;
    /// The queue pairs of its all-to-all on its port.
    std::uint32_t atNic = 1;
};

/// The sending end of a queue pair. Sequence numbers count its packets through all messages.
struct SendingEnd {
    enum class State : std::uint8_t { Idle, Ready, Pacing };

    /// In its port's list of those that are ready.
    QueuePairId next = noId;
    State state = State::Idle;
    ClassId trafficClass = 0;
    bool hasTimer = false;
    bool hasRetiredPaths = false;
    bool isInFlowlet = false;
    SendPath sendPath;
    std::uint32_t epoch = 0;

    /// All before `acknowledged` have arrived, all before `fresh` have been sent once, and all before `end`
    /// are posted.
    std::uint32_t acknowledged = 0;
    std::uint32_t fresh = 0;
    std::uint32_t end = 0;
    /// Go-back-N resends from here up to `fresh`.
    std::uint32_t rewound = 0;
    /// The other protocols resend these, the last first.
    std::vector<std::uint32_t> missed;
    std::uint32_t nextSerial = 0;
    /// Packets sent before the last timeout no longer count as in flight.
    std::uint32_t firstCountedSerial = 0;
    /// Under go-back-N only those of a lost operation: the others lie between `acknowledged` and `rewound`.
    std::uint32_t inFlight = 0;
    std::uint32_t timeoutsInARow = 0;
    Ticks deadline{};
    /// Of the timer's event. Any other is stale.
    Ticks timerDue{};
    Ticks lastSend{};
    /// The rate limit holds back any packet, and a lost operation only fresh ones.
    Ticks pacedUntil{};
    Ticks heldUntil{};

    /// Packets of a lost operation that are still to be sent, and how often it has been lost.
    std::uint32_t lostPacketsLeft = 0;
    std::uint32_t operationLosses = 0;
    CongestionWindow window;
    Dcqcn dcqcn;
    std::int64_t sentBytes = 0;
};

} // namespace stallscope
