#pragma once

#include "core/availability/failure_rates.h"

#include <vector>

namespace stallscope {

/// Links or switches of one tier that a job sends over, and that fail alike.
struct Components {
    double count = 0;
    bool isSwitch = false;
    /// True for a NIC's link, and for a leaf.
    bool isAtNic = false;
    /// Of the bandwidth out of the GPU or switch below, what one of them carries. At 1 there is no other
    /// path.
    double part = 1;
    /// Of their links: the mean share of the time in which they send.
    double utilization = 0;
    /// Under one of them, where it is at NICs.
    double nodes = 0;
};

struct ComponentsInUse {
    std::vector<Components> kinds;
    /// The highest utilization of any of their links, and of those at NICs.
    double bottleneck = 0;
    double busiestNic = 0;
};

ComponentsInUse findComponentsInUse(const Fabric& fabric, const JobOnFabric& job);

} // namespace stallscope
