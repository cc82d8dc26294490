#include "core/flow/transfer_sampler.h"

#include "core/base/cancellation.h"
#include "core/base/statistics.h"
#include "core/flow/stalls.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

constexpr std::uint32_t picksInStage = 16;

/// What the kinds before `kind` add to one of a connection's messages, on average.
double meanDelayBelow(const StageTiming& timing, std::size_t kind, std::uint32_t connection,
                      double messages) {
    double delay = 0;
    for (const MishapMap& map : std::span(timing.mishaps).first(kind)) {
        for (const MishapSite& site : map.sitesOn(connection, 1)) {
            delay += site.setback.meanDelay() * site.messages / std::max(messages, site.messages);
        }
    }
    return delay;
}

/// Splits one pick's weight between its clean time and a time with each kind of mishap.
void addPick(TransferRecord& record, const Stage& stage, const StageTiming& timing, std::uint32_t connection,
             double messages, double weight, RandomStream& random) {
    ConnectionTiming own = timing.connections[connection];
    if (stage.shape == StageShape::Ring || stage.shape == StageShape::Pipeline) {
        own.solo = own.send;
    }
    const double clean = static_cast<double>(own.send) + own.latency;
    std::vector<MishapEvent> events;
    for (std::size_t kind = lossKinds; kind-- > 0;) {
        const MishapMap& map = timing.mishaps[kind];
        for (const MishapSite& site : map.sitesOn(connection, 1)) {
            const Setback& setback = site.setback;
            const double count = map.drawPositiveCount(setback, random);
            const double progress =
                std::min(1.0, std::ceil(random.uniform() * setback.trials) / setback.trials);
            events.assign(1, {connection, setback.keepsPathBusy, 0,
                              std::max(site.leastProgress, count > 1 ? progress / count : progress),
                              count * setback.cost});
            const double time = finishOfMessage(own, 0, 0, events) + own.latency +
                                meanDelayBelow(timing, kind, connection, messages);
            const double struck =
                weight * -std::expm1(-map.hazardOf({&site, 1}) / std::max(messages, site.messages));
            record.samples.push_back({time, struck});
            record.total += struck * (time - clean);
            record.max = struck > 1e-9 ? std::max(record.max, time) : record.max;
            record.min = struck > 1e-9 ? std::min(record.min, time) : record.min;
            weight -= struck;
        }
    }
    record.samples.push_back({clean, weight});
    record.min = weight > 1e-9 ? std::min(record.min, clean) : record.min;
}

void addStage(TransferRecord& record, const Stage& stage, const StageTiming& timing, double repeats,
              RandomStream& random) {
    std::vector<double> messagesBefore(stage.connections.size() + 1);
    const double headBefore = record.min;
    double total = 0;
    for (const Strand& strand : stage.strands) {
        const bool isSample = stage.shape == StageShape::AllToAll;
        const double each = repeats * (isSample ? stage.fabricMessages(strand) / std::max(1U, strand.count)
                                                : strand.messages);
        for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
            const bool counts = stage.connections[index].crossesFabric();
            if (counts) {
                record.add(static_cast<double>(timing.connections[index].send) +
                               timing.connections[index].latency,
                           each);
            }
            messagesBefore[index + 1] = total += counts ? each : 0;
        }
    }
    double hazard = 0;
    for (const MishapMap& map : timing.mishaps) {
        hazard += repeats * map.hazard();
    }
    // The head is a clean transfer only if a step has one, at least now and then.
    if (total > 0 && hazard / total > std::log(total * 1000)) {
        record.min = headBefore;
    }
    if (total > 0 && stage.shape == StageShape::AllToAll) {
        record.max = std::max(record.max, static_cast<double>(timing.whole.send) + timing.whole.latency);
    }
    const std::size_t picks = std::min<std::size_t>(picksInStage, stage.connections.size());
    for (std::size_t pick = 0; total > 0 && pick < picks; ++pick) {
        const double place =
            (static_cast<double>(pick) + random.uniform()) / static_cast<double>(picks) * total;
        const auto connection = std::upper_bound(messagesBefore.begin(), messagesBefore.end() - 1, place) -
                                messagesBefore.begin() - 1;
        addPick(record, stage, timing, static_cast<std::uint32_t>(connection),
                (messagesBefore[connection + 1] - messagesBefore[connection]) / repeats,
                total / static_cast<double>(picks), random);
    }
}

} // namespace

TransferRecord sampleTransfers(const JobPlan& plan, const JobTiming& timing, RandomKey key,
                               const std::stop_token& stop) {
    TransferRecord record;
    RandomStream random(key);
    const std::vector<double> plays = plan.playsPerStep();
    for (std::size_t stage = 0; stage < plays.size(); ++stage) {
        throwIfStopped(stop);
        addStage(record, plan.stages[stage], timing.stages[stage], plays[stage], random);
    }
    if (record.count == 0) {
        for (const StageTiming& stage : timing.stages) {
            record.samples.push_back({static_cast<double>(stage.scaleUp.send) + stage.scaleUp.latency, 1});
            record.add(record.samples.back().value, 1);
        }
    }
    return record;
}

} // namespace stallscope
