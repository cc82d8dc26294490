#pragma once

#include "core/base/units.h"

#include <string>
#include <string_view>

namespace stallscope {

/// RS(544,514), the code of 400G Ethernet, corrects up to 15 of a codeword's 544 ten-bit symbols.
constexpr int correctableSymbols = 15;

/// A port's counts of codewords by their number of bad symbols: `faults.#.fec_histogram`.
class FecHistogram {
public:
    /// Counts from bin 0 on, or pairs such as "BIN3 1,200" in any order. No text means no errors. Throws
    /// InputError, which starts with `place`.
    explicit FecHistogram(std::string_view text, const std::string& place = "fec_histogram");

    /// The share of codewords that FEC cannot correct, extrapolated as in SONiC's doc/port_fec_flr.
    Probability codewordFailure() const { return failure_; }

private:
    Probability failure_;
};

} // namespace stallscope
