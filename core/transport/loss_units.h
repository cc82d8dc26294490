#pragma once

#include "core/transport/fec.h"
#include "core/transport/wire.h"

namespace stallscope {

/// Link retry sends a packet again this often before it gives it up. The figure is that of the illustrative
/// profile in SAI's doc/LLR.
constexpr int linkReplays = 3;

/// A loss rate as a chance for each *trial*, which is what can be lost: an operation, a packet, or a bit or
/// codeword on one link.
class LossTrials {
public:
    /// On the wire, before any link retry.
    LossTrials(Probability rate, LossUnit unit, const Fec& fec);
    /// What the scenario's transport has to recover, after any link retry.
    explicit LossTrials(const Scenario& scenario);
    static LossTrials ofCodewords(Probability failure, const Fec& fec);

    Probability chance() const { return chance_; }
    double in(const WireMessage& message, int links) const {
        return (perOperation_ * message.operations + perPacket_ * message.packets +
                perByte_ * message.bytes) *
               (isOnEachLink_ ? links : 1);
    }
    /// False for a rate that is given end to end.
    bool isOnEachLink() const { return isOnEachLink_; }
    /// The share of full packets that one link loses. A rate that is given end to end hits on the last link.
    Probability packetLoss(const TransportSpec& transport) const;

private:
    Probability chance_;
    double perOperation_ = 0;
    double perPacket_ = 0;
    double perByte_ = 0;
    bool isOnEachLink_ = false;
};

/// The share of full packets that a lossy link corrupts, before any link retry.
Probability packetLossOf(const FaultSpec& lossyLink, const Scenario& scenario);

} // namespace stallscope
