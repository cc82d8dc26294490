#pragma once

#include "core/scenario/scenario.h"

namespace stallscope {

/// The scenario's loss rate in every unit: the rates at which as much is lost, for full packets and
/// operations on the fabric's longest path.
struct LossConversion {
    explicit LossConversion(const Scenario& scenario);

    int links = 0;
    Probability bitBeforeFec;
    Probability codeword;
    /// FEC leaves its errors in clusters, so from a rate before it, this loses fewer packets than single
    /// errors would.
    Probability bit;
    Probability packet;
    Probability operation;

    Probability per(LossUnit unit) const;
    /// The rate in the units other than `unit`: "≈ 1.6e-5 per packet, 1.2e-10 per bit"
    std::string describeBeside(LossUnit unit) const;
};

} // namespace stallscope
