#include "core/flow/fluid/bursts.h"

#include <algorithm>

namespace stallscope {

void Bursts::find(const Backlogs& backlogs, const QueueRules& rules, std::span<const BacklogSource> sources,
                  std::span<const double> rates) {
    bursts_.assign(backlogs.touched.size(), {});
    for (const Backlogs::Path& path : backlogs.paths) {
        const double rate = rates[path.demand];
        const BacklogSource& source = sources[path.demand];
        for (const Share& share : path.shares.first(path.nicBusy > 0 && rate > 0 ? path.shares.size() : 0)) {
            const Backlogs::Queue& queue = backlogs.queues[share.port];
            Burst& burst = bursts_[queue.slot];
            const int hop = backlogs.hops[share.port];
            const double offered = rate / path.nicBusy * share.fraction;
            burst.allOffered += offered;
            if (hop > 0 && hop < path.bottleneck && !source.isSummed) {
                burst.offered += offered;
                // Pauses end it when the switches further on are full.
                const double room = rules.thresholds.pauses
                                        ? rules.limit(1) * (path.bottleneck - hop) / path.nicFraction
                                        : path.firstBacklog;
                burst.bytes += std::min(path.firstBacklog, room) / (1 - path.nicBusy) * share.fraction;
                burst.age = std::min(burst.age, source.sent / rate);
                burst.source = &source;
            }
        }
    }
}

Bursts::Effect Bursts::effectOn(const Backlogs& backlogs, const Backlogs::Path& path,
                                const BacklogSource& source, double rate,
                                std::span<const double> capacities) const {
    Effect effect;
    for (const Share& share :
         path.shares.first(path.nicBusy > 0 && !source.isSummed ? path.shares.size() : 0)) {
        const Burst& burst = bursts_[backlogs.queues[share.port].slot];
        const double capacity = capacities[share.port];
        if (burst.source == nullptr || burst.source->traffic == source.traffic ||
            burst.source->trafficClass != source.trafficClass || burst.allOffered <= capacity) {
            continue;
        }
        const double served = capacity / burst.allOffered;
        if (const double left = burst.bytes / (burst.offered * served) - burst.age; left > 0) {
            effect.maxRate = std::min(effect.maxRate, rate / path.nicBusy * served);
            effect.wait = std::max(effect.wait, std::min(left, burst.age * (burst.offered / capacity - 1)));
            effect.length = std::min(effect.length, left * burst.source->volume);
        }
    }
    return effect;
}

} // namespace stallscope
