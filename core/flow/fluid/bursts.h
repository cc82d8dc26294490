#pragma once

#include "core/flow/fluid/backlogs.h"

namespace stallscope {

/// Senders start at line rate, so on its way to a bottleneck their backlog crowds the links before it, first
/// come first served. That matters only to other traffic.
class Bursts {
public:
    struct Effect {
        double maxRate = std::numeric_limits<double>::infinity();
        /// Seconds behind the burst's queue, and until the burst is over.
        double wait = 0;
        double length = std::numeric_limits<double>::infinity();
    };

    void find(const Backlogs& backlogs, const QueueRules& rules, std::span<const BacklogSource> sources,
              std::span<const double> rates);
    Effect effectOn(const Backlogs& backlogs, const Backlogs::Path& path, const BacklogSource& source,
                    double rate, std::span<const double> capacities) const;

private:
    struct Burst {
        /// Bytes a second with every NIC flat out: of the burst, and of all traffic.
        double offered = 0;
        double allOffered = 0;
        double bytes = 0;
        /// Seconds since its youngest flow began.
        double age = std::numeric_limits<double>::infinity();
        const BacklogSource* source = nullptr;
    };

    /// By the queues' slot.
    std::vector<Burst> bursts_;
};

} // namespace stallscope
