#include "core/animation/packet_animation.h"

#include <algorithm>

namespace stallscope {
namespace {

/// A recording takes this long to play, unless it has so few frames that it would crawl.
constexpr Seconds wholeRecording{20};
constexpr Seconds longestFrame{0.25};

Seconds playingTimeOfFrame(const Recording& recording) {
    return std::min(longestFrame, wholeRecording / static_cast<double>(recording.frames.size()));
}

} // namespace

TimeWarp warpOf(const Recording& recording) {
    TimeWarp warp(recording.startOf(recording.frames.front()));
    for (const Frame& frame : recording.frames) {
        warp.extend(recording.startOf(frame), {});
        warp.extend(recording.startOf(frame) + recording.frameLength, playingTimeOfFrame(recording));
    }
    return warp;
}

Seconds positionOfFrame(const Recording& recording, std::size_t place) {
    return playingTimeOfFrame(recording) * (static_cast<double>(place) + 0.5);
}

std::size_t frameAtPosition(const Recording& recording, Seconds position) {
    return std::min(static_cast<std::size_t>(std::max(0.0, position / playingTimeOfFrame(recording))),
                    recording.frames.size() - 1);
}

FabricFrame frameAt(const Recording& recording, const Fabric& fabric, Seconds position) {
    const Frame& recorded = recording.frames[frameAtPosition(recording, position)];
    FabricFrame frame{.time = recording.startOf(recorded), .position = position};
    for (const PortSample& sample : recorded.ports) {
        const double capacity =
            fabric.links()[linkOf(sample.id)].rate.bytesPerSecond() * recording.frameLength.count();
        if (sample.sent > 0) {
            frame.traffic.push_back({.path = {&sample.id, 1},
                                     .speed = static_cast<float>(std::min(1.0, sample.sent / capacity)),
                                     .id = sample.id});
        }
        if (sample.queued > 0) {
            frame.queues.push_back({sample.id, sample.queued});
        }
    }
    frame.peakTraffic = frame.traffic.size();
    return frame;
}

} // namespace stallscope
