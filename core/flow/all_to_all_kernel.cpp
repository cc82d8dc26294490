#include "core/flow/all_to_all_kernel.h"

#include "core/flow/stalls.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

/// How long the unluckiest of `pairs` messages takes to send: `finishOfMessage`, with the losses among a
/// message's last parts taken at their extreme.
double unluckiestSend(const ConnectionTiming& timing, const MishapSite& site, double luck) {
    const Setback& setback = site.setback;
    const double tail = -std::expm1(-luck / site.messages);
    const double waiting = setback.keepsPathBusy ? 0 : static_cast<double>(timing.send) - timing.solo;
    if (setback.strikesOnce) {
        return timing.solo + (tail < setback.chance ? waiting + setback.cost : 0);
    }
    double longest = 0;
    double lastParts = 0;
    while (lastParts < setback.trials) {
        lastParts = std::min(setback.trials, std::floor(lastParts * 1.5) + 1);
        if (const double count = failuresAtTail(lastParts, setback.chance, tail); count > 0) {
            const double progress = std::clamp(1 - (lastParts - 1) / setback.trials, site.leastProgress, 1.0);
            longest = std::max(longest, progress * waiting + count * setback.cost);
        }
    }
    return timing.solo + longest;
}

} // namespace

double AllToAllKernel::play(const Stage& stage, const StageTiming& timing, const MishapDraw& draw,
                            std::span<double> clock) {
    groups_.assign(stage.groups.size(), {});
    for (std::size_t index = 0; index < groups_.size(); ++index) {
        const Group& group = stage.groups[index];
        for (const Rank rank : group.ranks) {
            groups_[index].meanStart += clock[rank] / group.size();
            groups_[index].latestStart = std::max(groups_[index].latestStart, clock[rank]);
        }
    }
    events_.clear();
    double losses = 0;
    for (std::size_t kind = 0; kind < lossKinds; ++kind) {
        const MishapMap& map = timing.mishaps[kind];
        RandomStream random(draw.key / kind);
        if (draw.firstArrival[kind] >= map.hazard()) {
            continue;
        }
        if (map.drawCost() <= listedEvents_) {
            losses += map.draw(draw.firstArrival[kind], random, events_);
        } else {
            losses += map.drawCount(random);
            addUnluckiest(stage, timing, map, random);
        }
    }
    addListed(stage, timing, clock, draw.key);

    for (std::size_t index = 0; index < groups_.size(); ++index) {
        const GroupTimes& times = groups_[index];
        const double sent = std::max({times.meanStart + timing.whole.send + times.resending,
                                      times.latestStart + timing.whole.solo, times.straggler});
        for (const Rank rank : stage.groups[index].ranks) {
            clock[rank] = sent + timing.whole.latency;
        }
    }
    return losses;
}

void AllToAllKernel::addListed(const Stage& stage, const StageTiming& timing, std::span<const double> clock,
                               RandomKey key) {
    sortByMessage(events_, stage.connections.size());
    auto strand = stage.strands.begin();
    double pairs = 0;
    for (std::span<const MishapEvent> pending = events_; !pending.empty();) {
        const std::span<const MishapEvent> own = firstMessageOf(pending);
        pending = pending.subspan(own.size());
        const std::uint32_t connection = own.front().connection;
        for (; connection >= strand->first + strand->count; ++strand) {
            pairs = 0;
        }
        pairs = pairs > 0 ? pairs : stage.fabricMessages(*strand);
        const Group& group = stage.groups[strand->group];
        GroupTimes& times = groups_[strand->group];
        const Rank sender = group.ranks[pairKeyOf(key, own.front()).below(group.size())];
        double resending = 0;
        for (const MishapEvent& event : own) {
            resending += event.keepsPathBusy ? event.delay : 0;
        }
        // One pair's resending is caught up like a stall; only the average slows the group.
        times.resending += resending / pairs;
        times.straggler =
            std::max(times.straggler, finishOfMessage(timing.connections[connection],
                                                      times.meanStart - resending, clock[sender], own));
    }
}

void AllToAllKernel::addUnluckiest(const Stage& stage, const StageTiming& timing, const MishapMap& map,
                                   RandomStream& random) {
    constexpr std::size_t mostDraws = 256;
    std::vector<double> sends;
    for (const Strand& strand : stage.strands) {
        GroupTimes& times = groups_[strand.group];
        const double pairs = stage.fabricMessages(strand);
        // Sites with the same setback are drawn together, with the timing of the most crowded.
        std::vector<MishapSite> classes;
        for (const MishapSite& site : map.sitesOn(strand.first, strand.count)) {
            times.resending +=
                site.setback.keepsPathBusy ? site.setback.meanDelay() * site.messages / pairs : 0;
            const auto same = std::ranges::find(classes, site.setback, &MishapSite::setback);
            if (same == classes.end()) {
                classes.push_back(site);
                continue;
            }
            same->messages += site.messages;
            if (timing.connections[site.connection].send > timing.connections[same->connection].send) {
                same->connection = site.connection;
            }
        }
        double send = sends.size() < mostDraws ? 0 : sends[random.below(mostDraws)];
        for (const MishapSite& site :
             std::span(classes).first(sends.size() < mostDraws ? classes.size() : 0)) {
            send = std::max(send,
                            unluckiestSend(timing.connections[site.connection], site, random.exponential()));
        }
        sends.push_back(send);
        times.straggler = std::max(times.straggler, times.meanStart + send);
    }
}

} // namespace stallscope
