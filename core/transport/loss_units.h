#pragma once

#include "core/transport/wire.h"

namespace stallscope {

/// Loss per operation, packet and bit, and how one becomes another.

/// RS(544,514), the code of 400G Ethernet, corrects up to 15 of a codeword's 544 ten-bit symbols. These take
/// bit errors to be independent.
Probability codewordFailure(Probability bitErrorRate);
Probability bitErrorsAfterFec(Probability bitErrorRate);

/// A *trial* is what can be lost: an operation, a packet, or a bit or codeword on one link.
Probability chancePerTrial(const LossSpec& loss);
double lossTrials(const WireMessage& message, int links, LossUnit unit);

} // namespace stallscope
