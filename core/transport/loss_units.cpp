#include "core/transport/loss_units.h"

#include "core/base/statistics.h"

#include <cmath>

namespace stallscope {
namespace {

constexpr int codewordSymbols = 544;
constexpr int correctableSymbols = 15;
constexpr double symbolBits = 10;
constexpr double codewordDataBits = 5140;

struct Uncorrected {
    double codewords = 0;
    double symbols = 0; ///< for each codeword
};

/// The binomial tail, summed term by term so that 1e-40 keeps its digits.
Uncorrected uncorrectedAt(double symbolError) {
    if (symbolError <= 0 || symbolError >= 1) {
        return {symbolError, symbolError * codewordSymbols};
    }
    Uncorrected tail;
    double logTerm = codewordSymbols * std::log1p(-symbolError);
    for (int errors = 1; errors <= codewordSymbols; ++errors) {
        logTerm += std::log((codewordSymbols + 1.0 - errors) / errors * symbolError / (1 - symbolError));
        const double term = errors > correctableSymbols ? std::exp(logTerm) : 0;
        tail.codewords += term;
        tail.symbols += term * errors;
        if (term < 1e-17 * tail.codewords) {
            break;
        }
    }
    return {std::min(tail.codewords, 1.0), tail.symbols};
}

} // namespace

Probability codewordFailure(Probability bitErrorRate) {
    return {uncorrectedAt(chanceOfAny(bitErrorRate.value, symbolBits)).codewords};
}

Probability bitErrorsAfterFec(Probability bitErrorRate) {
    const double symbolError = chanceOfAny(bitErrorRate.value, symbolBits);
    const double left =
        symbolError > 0 ? uncorrectedAt(symbolError).symbols / (codewordSymbols * symbolError) : 0;
    return {bitErrorRate.value * std::min(left, 1.0)};
}

Probability chancePerTrial(const LossSpec& loss) {
    return loss.per == LossUnit::BitBeforeFec ? codewordFailure(loss.rate) : loss.rate;
}

double lossTrials(const WireMessage& message, int links, LossUnit unit) {
    switch (unit) {
    case LossUnit::Operation:
        return message.operations;
    case LossUnit::Packet:
        return message.packets;
    case LossUnit::Bit:
        return 8 * message.bytes * links;
    case LossUnit::BitBeforeFec:
        // A packet starts anywhere in a codeword, so on average it touches one more than it fills.
        return (8 * message.bytes / codewordDataBits + message.packets) * links;
    }
    return 0;
}

} // namespace stallscope
