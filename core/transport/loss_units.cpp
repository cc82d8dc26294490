#include "core/transport/loss_units.h"

#include "core/base/statistics.h"
#include "core/scenario/fec_histogram.h"

#include <cmath>

namespace stallscope {

LossTrials::LossTrials(Probability rate, LossUnit unit, const Fec& fec)
    : chance_(rate), isOnEachLink_(unit == LossUnit::Bit || unit == LossUnit::BitBeforeFec) {
    switch (unit) {
    case LossUnit::Operation:
        perOperation_ = 1;
        break;
    case LossUnit::Packet:
        perPacket_ = 1;
        break;
    case LossUnit::Bit:
        perByte_ = 8;
        break;
    case LossUnit::BitBeforeFec:
        // A packet starts anywhere in a block of interleaved codewords, so on average it touches one more
        // block than it fills.
        chance_ = fec.codewordFailure(rate);
        perPacket_ = fec.interleave;
        perByte_ = 8 / Fec::dataBits;
        break;
    }
}

LossTrials::LossTrials(const Scenario& scenario)
    : LossTrials(scenario.loss.rate, scenario.loss.per,
                 scenario.loss.per == LossUnit::BitBeforeFec ? fecOf(scenario) : Fec{}) {
    if (scenario.transport.linkRetry && scenario.loss.per != LossUnit::Operation) {
        chance_ = {std::pow(packetLoss(scenario.transport).value, linkReplays + 1)};
        perPacket_ = 1;
        perByte_ = 0;
    }
}

LossTrials LossTrials::ofCodewords(Probability failure, const Fec& fec) {
    LossTrials trials({}, LossUnit::BitBeforeFec, fec);
    trials.chance_ = failure;
    return trials;
}

Probability LossTrials::packetLoss(const TransportSpec& transport) const {
    return {chanceOfAny(chance_.value, perPacket_ + perByte_ * fullPacket(transport).bytes)};
}

Probability packetLossOf(const FaultSpec& lossyLink, const Scenario& scenario) {
    const Fec fec = fecOf(scenario);
    switch (lossyLink.lossPer) {
    case LinkLossUnit::Bit:
        return LossTrials(lossyLink.loss, LossUnit::Bit, fec).packetLoss(scenario.transport);
    case LinkLossUnit::BitBeforeFec:
        return LossTrials(lossyLink.loss, LossUnit::BitBeforeFec, fec).packetLoss(scenario.transport);
    case LinkLossUnit::FecHistogram:
        return LossTrials::ofCodewords(FecHistogram(lossyLink.fecHistogram).codewordFailure(), fec)
            .packetLoss(scenario.transport);
    case LinkLossUnit::Packet:
        break;
    }
    return lossyLink.loss;
}

} // namespace stallscope
