#include "core/packet/switches.h"

#include <algorithm>
#include <map>

namespace stallscope {
namespace {

/// By paused channel: how many of its bytes wait in the next switch for each other paused channel.
using Waits = std::map<ChannelId, std::map<ChannelId, double>>;

/// Every channel waits for another, so a walk must come round.
std::vector<ChannelId> ringIn(const Waits& waits) {
    std::vector<ChannelId> walk;
    ChannelId at = waits.begin()->first;
    while (std::ranges::count(walk, at) == 0) {
        walk.push_back(at);
        at = std::ranges::find_if(waits.at(at), [&](const auto& next) {
                 return waits.contains(next.first);
             })->first;
    }
    return {std::ranges::find(walk, at), walk.end()};
}

} // namespace

std::vector<ChannelId> Switches::findDeadlock() const {
    for (ClassId id = 0; id < classCount_; ++id) {
        Waits waits;
        for (ChannelId channel = 0; channel < ports_.channelCount(); ++channel) {
            const Fifo& queue = egress_[slotOf(channel, id)].packets;
            for (PacketId at = ports_[channel].isPaused(id) ? queue.first : noId; at != noId;
                 at = run_.packets[at].next) {
                waits[run_.packets[at].ingress][channel] += run_.packets[at].bytes;
            }
        }
        // A channel is let go if it would come down to XON with only the stuck bytes left.
        for (bool hasChanged = true; hasChanged;) {
            const Waits before = waits;
            hasChanged = std::erase_if(waits, [&](const auto& entry) {
                             double stuck = 0;
                             for (const auto& next : entry.second) {
                                 stuck += before.contains(next.first) ? next.second : 0;
                             }
                             return stuck == 0 || ingress_[slotOf(entry.first, id)].pausedAt < 0 ||
                                    stuck <= thresholds_.xon(freeBytes(ports_[entry.first].head));
                         }) > 0;
        }
        if (!waits.empty()) {
            return ringIn(waits);
        }
    }
    return {};
}

} // namespace stallscope
