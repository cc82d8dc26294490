#include "core/flow/rushes.h"

#include <algorithm>

namespace stallscope {

void Rushes::find(const Backlogs& backlogs, const QueueRules& rules, std::span<const BacklogSource> sources,
                  std::span<const double> rates) {
    rushes_.assign(backlogs.touched.size(), {});
    for (const Backlogs::Path& path : backlogs.paths) {
        const double rate = rates[path.demand];
        const BacklogSource& source = sources[path.demand];
        for (const Share& share : path.shares.first(path.nicBusy > 0 && rate > 0 ? path.shares.size() : 0)) {
            const Backlogs::Queue& queue = backlogs.queues[share.channel];
            Rush& rush = rushes_[queue.slot];
            const int hop = backlogs.hops[share.channel];
            const double offered = rate / path.nicBusy * share.fraction;
            rush.allOffered += offered;
            if (hop > 0 && hop < path.bottleneck && !source.isSummed) {
                rush.offered += offered;
                // Pauses end it when the switches further on are full.
                const double room = rules.thresholds.pauses
                                        ? rules.limit(1) * (path.bottleneck - hop) / path.nicFraction
                                        : path.firstBacklog;
                rush.bytes += std::min(path.firstBacklog, room) / (1 - path.nicBusy) * share.fraction;
                rush.age = std::min(rush.age, source.sent / rate);
                rush.source = &source;
            }
        }
    }
}

Rushes::Effect Rushes::effectOn(const Backlogs& backlogs, const Backlogs::Path& path,
                                const BacklogSource& source, double rate,
                                std::span<const double> capacities) const {
    Effect effect;
    for (const Share& share :
         path.shares.first(path.nicBusy > 0 && !source.isSummed ? path.shares.size() : 0)) {
        const Rush& rush = rushes_[backlogs.queues[share.channel].slot];
        const double capacity = capacities[share.channel];
        if (rush.source == nullptr || rush.source->traffic == source.traffic ||
            rush.source->trafficClass != source.trafficClass || rush.allOffered <= capacity) {
            continue;
        }
        const double served = capacity / rush.allOffered;
        if (const double left = rush.bytes / (rush.offered * served) - rush.age; left > 0) {
            effect.mostRate = std::min(effect.mostRate, rate / path.nicBusy * served);
            effect.wait = std::max(effect.wait, std::min(left, rush.age * (rush.offered / capacity - 1)));
            effect.length = std::min(effect.length, left * rush.source->volume);
        }
    }
    return effect;
}

} // namespace stallscope
