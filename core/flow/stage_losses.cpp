#include "core/flow/stage_losses.h"

#include "core/flow/loss_units.h"
#include "core/flow/recovery.h"

#include <cmath>

namespace stallscope {
namespace {

class LossFinder {
public:
    LossFinder(const Stage& stage, const JobRoutes& routes, const StageRoutes& paths, StageTiming& timing)
        : stage_(stage), routes_(routes), paths_(paths), timing_(timing), recovery_(routes.scenario),
          meetsTrouble_(routes.network.hasLossyLinks() ||
                        std::ranges::any_of(timing.queueMarks,
                                            [](const auto& mark) { return mark.second.dropped > 0; })) {}

    void addListed(std::size_t strandIndex) {
        const Strand& strand = stage_.strands[strandIndex];
        const std::uint32_t end = strand.first + strand.count;
        for (std::uint32_t index = strand.first, alike = 1; index < end; index += alike) {
            const StageRoutes::Route& route = paths_[index];
            alike = route.links == 0 ? 1 : countAlike(index, end);
            if (route.links == 0) {
                continue;
            }
            Exposure exposure = exposureOf(strandIndex, index);
            for (const Share& share : std::span(timing_.traffic.shares)
                                          .subspan(route.firstShare, meetsTrouble_ ? route.shareCount : 0)) {
                const double part = std::min(1.0F, share.fraction);
                exposure.linkLoss +=
                    (1 - exposure.linkLoss) * part * routes_.network.lossOf(linkOf(share.channel));
                exposure.overflow = std::max(exposure.overflow, part * droppedOn(share.channel));
            }
            add(exposure, index, alike, 1);
        }
    }

    /// The sampled pairs would mostly miss a troubled link, so the pairs that cross one are counted from its
    /// load.
    void addAllToAll(std::size_t strandIndex) {
        const Strand& strand = stage_.strands[strandIndex];
        auto pairs = static_cast<std::int64_t>(stage_.fabricMessages(strand));
        if (strand.count > 0 && strand.first == 0) {
            Exposure exposure = exposureOf(strandIndex, 0);
            const std::int64_t troubled =
                std::min(pairs, countTroubled(exposure, static_cast<double>(pairs)));
            add(exposure, 0, 1, static_cast<double>(troubled));
            pairs -= troubled;
        }
        for (std::uint32_t at = 0; at < strand.count; ++at) {
            // Whole pairs, dealt evenly to the sampled connections.
            const std::int64_t dealt = pairs * (at + 1) / strand.count - pairs * at / strand.count;
            add(exposureOf(strandIndex, strand.first + at), strand.first + at, 1, static_cast<double>(dealt));
        }
    }

private:
    /// The connections from `first` on that lose what it does. Where only whole operations are lost, that
    /// depends on nothing but their time alone.
    std::uint32_t countAlike(std::uint32_t first, std::uint32_t end) const {
        std::uint32_t next = first + 1;
        if (!meetsTrouble_ && routes_.scenario.loss.per == LossUnit::Operation) {
            while (next < end && paths_[next].alone == paths_[first].alone) {
                ++next;
            }
        }
        return next - first;
    }

    double droppedOn(ChannelId channel) const {
        const auto mark = timing_.queueMarks.find(channel);
        return mark == timing_.queueMarks.end() ? 0 : mark->second.dropped;
    }

    Exposure exposureOf(std::size_t strandIndex, std::uint32_t connection) const {
        const StageRoutes::Route& route = paths_[connection];
        const WireMessage& message = paths_.messageOf(strandIndex);
        const double messages = stage_.strands[strandIndex].messages;
        const QueueRules* rules = routes_.congestion ? &routes_.congestion->rules() : nullptr;
        return {.message = message,
                .messages = messages,
                .links = route.links,
                .queuePairs = routes_.queuePairs(),
                .soloTime = route.alone,
                .sendTime = std::max(route.alone, timing_.connections[connection].send - route.overhead),
                .overflowsToTheEnd =
                    rules != nullptr && (rules->persists || message.bytes * messages <= rules->largestBurst)};
    }

    /// Sets the losses of the troubled pairs so that, at most `most` in number, they lose as much as all do.
    std::int64_t countTroubled(Exposure& exposure, double most) const {
        if (!meetsTrouble_) {
            return 0;
        }
        double pairs = 0;
        double lost = 0;
        double dropped = 0;
        for (const ChannelId channel : paths_.load().touched()) {
            const double crossing = std::max(0.0, paths_.load()[channel]) / exposure.message.bytes;
            const double loss = routes_.network.lossOf(linkOf(channel));
            pairs += loss > 0 || droppedOn(channel) > 0 ? crossing : 0;
            lost += crossing * loss;
            dropped += crossing * droppedOn(channel);
        }
        pairs = std::min(std::ceil(pairs - 1e-6), most);
        exposure.linkLoss = pairs > 0 ? std::min(1.0, lost / pairs) : 0;
        exposure.overflow = pairs > 0 ? std::min(1.0, dropped / pairs) : 0;
        return static_cast<std::int64_t>(pairs);
    }

    /// For `count` connections from `first` on, each of which stands for `copies` like it.
    void add(const Exposure& exposure, std::uint32_t first, std::uint32_t count, double copies) {
        for (const Recovery::Site& found : recovery_.sitesOf(exposure)) {
            timing_.mishaps[indexOf(found.kind)].add(found.site, first, count, copies);
        }
        const double messages = count * copies * exposure.messages;
        timing_.operations += messages * exposure.message.operations;
        timing_.lossTrials +=
            messages * lossTrials(exposure.message, exposure.links, routes_.scenario.loss.per);
    }

    const Stage& stage_;
    const JobRoutes& routes_;
    const StageRoutes& paths_;
    StageTiming& timing_;
    Recovery recovery_;
    /// True where a link loses packets, or a buffer overflows.
    bool meetsTrouble_;
};

} // namespace

void clearLosses(const Scenario& scenario, StageTiming& timing) {
    for (MishapMap& map : timing.mishaps) {
        map.reset(scenario.transport.retries);
    }
    timing.operations = 0;
    timing.lossTrials = 0;
}

void addLosses(const Stage& stage, const JobRoutes& routes, const StageRoutes& paths, StageTiming& timing) {
    LossFinder finder(stage, routes, paths, timing);
    for (std::size_t strand = 0; strand < stage.strands.size(); ++strand) {
        if (stage.shape == StageShape::AllToAll) {
            finder.addAllToAll(strand);
        } else {
            finder.addListed(strand);
        }
    }
}

} // namespace stallscope
