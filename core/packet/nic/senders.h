#pragma once

#include "core/packet/network/forwarding.h"
#include "core/packet/nic/receivers.h"
#include "core/transport/retransmission_timer.h"
#include "core/transport/wire.h"

#include <span>

namespace stallscope {

/// The sending ends of all queue pairs. A NIC's port takes one packet from each that is ready, in turn.
class Senders {
public:
    /// The queue pairs of a connection must stand together.
    Senders(RunState& run, Ports& ports, Forwarding& forwarding, const Receivers& receivers,
            std::span<const QueuePairSpec> specs);

    /// Gives a queue pair its part of one more message.
    void post(QueuePairId id);
    /// The job sends nothing more.
    void stop(std::size_t job) { isStopped_[job] = 1; }

    /// Starts a free port's next packet, if one may go.
    void sendNext(PortId port);
    void resumePacing(QueuePairId id);
    void checkFlowlet(QueuePairId id);
    // These two are in sender_recovery.cpp.
    void takeAnswer(PacketId id);
    void checkTimer(QueuePairId id);

    const SendingEnd& operator[](QueuePairId id) const { return ends_[id]; }
    /// What congestion control lets it send, as a share of the line. A window's is for an idle path.
    double allowedShare(QueuePairId id, Ticks at) const;

private:
    std::uint32_t inFlight(const SendingEnd& end) const {
        return end.inFlight + (goesBack_ ? end.rewound - end.acknowledged : 0);
    }
    bool mustResend(const SendingEnd& end) const {
        return goesBack_ ? end.rewound < end.fresh : !end.missed.empty();
    }
    Fifo& readyAt(PortId port, ClassId id) { return ready_[port * ports_.classes().count() + id]; }
    Seconds roundTripOf(const QueuePairSpec& spec) const;
    bool maySendNow(QueuePairId id);
    void wake(QueuePairId id);
    void updateSendPath(QueuePairId id);
    void send(QueuePairId id);
    void fillIn(QueuePairId id, Packet& packet);
    bool isInLostOperation(QueuePairId id, std::uint32_t place);
    void holdConnection(QueuePairId id);
    void leaveRetiredPath(QueuePairId id);
    void startTimer(QueuePairId id, Ticks from);
    void applyToNscc(const Packet& answer, PacketId id);
    void applyToWindow(SendingEnd& end, const Packet& answer) const;

    RunState& run_;
    Ports& ports_;
    Forwarding& forwarding_;
    const Receivers& receivers_;
    std::span<const QueuePairSpec> specs_;
    const TransportSpec& transport_;
    PathLatency latency_;
    bool goesBack_;
    bool usesDcqcn_;
    bool usesFlowlets_;
    double operationLoss_;
    double lineTicksPerByte_;
    bool retiresPaths_;
    RetransmissionTimer timer_;
    /// Its first wait.
    Ticks timeout_;
    Ticks flowletGap_;
    RandomStream random_;
    std::vector<SendingEnd> ends_;
    /// By queue pair. Empty under another congestion control.
    std::vector<Nscc> nscc_;
    /// By port and class.
    std::vector<Fifo> ready_;
    /// By job.
    std::vector<std::uint8_t> isStopped_;
};

} // namespace stallscope
