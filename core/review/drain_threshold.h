#pragma once

#include "core/study/result.h"

#include <stop_token>

namespace stallscope {

/// When a link with errors is better taken out of use.
struct DrainThreshold {
    /// The scenario's first lossy link that has another path, or else the busiest such link.
    std::string link;
    /// What taking it down adds to the job's time, as a share.
    double costOfDraining = 0;
    /// The BER after FEC at which keeping it costs as much, and at least `leastCostOfDraining`. Unset where
    /// draining never pays.
    std::optional<Probability> afterFec;
    /// The BER before FEC that fails as many packets.
    Probability beforeFec;
};

/// Below this share of the time, nobody would send a technician.
constexpr double leastCostOfDraining = 0.001;

/// `result` has the loads of its scenario. Unset where no link in use has another path. Throws Cancelled when
/// stopped.
std::optional<DrainThreshold> findDrainThreshold(const Result& result, std::size_t job, int runs,
                                                 const std::stop_token& stop);

} // namespace stallscope
