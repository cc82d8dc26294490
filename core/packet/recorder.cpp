#include "core/packet/recorder.h"

#include "core/base/algorithms.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

/// A shorter frame would show single packets.
constexpr double minPacketsInFrame = 8;

PortSample combined(const PortSample& early, const PortSample& late) {
    return {early.id,
            std::max(early.queued, late.queued),
            std::max(early.held, late.held),
            std::min(early.limit, late.limit),
            early.sent + late.sent,
            early.pausedSeconds + late.pausedSeconds,
            early.drops + late.drops,
            early.marks + late.marks,
            early.replays + late.replays};
}

FlowSample combined(const FlowSample& early, const FlowSample& late) {
    return {early.flow, early.sent + late.sent, late.allowed};
}

template <typename Sample>
void mergeSamples(std::vector<Sample>& early, const std::vector<Sample>& late, std::uint32_t Sample::*key) {
    std::vector<Sample> all;
    std::ranges::merge(early, late, std::back_inserter(all), {}, key, key);
    early.clear();
    for (const Sample& sample : all) {
        if (!early.empty() && early.back().*key == sample.*key) {
            early.back() = combined(early.back(), sample);
        } else {
            early.push_back(sample);
        }
    }
    early.shrink_to_fit();
}

void appendFrame(std::vector<Frame>& frames, Frame frame) {
    if (frames.empty() || frames.back().index != frame.index) {
        frames.push_back(std::move(frame));
        return;
    }
    mergeSamples(frames.back().ports, frame.ports, &PortSample::id);
    mergeSamples(frames.back().flows, frame.flows, &FlowSample::flow);
}

RecordedFlow describeFlow(const ConnectionSpec& spec, const Wiring& wiring, const Forwarding& forwarding,
                          const Fabric& fabric) {
    RecordedFlow flow{spec.job, spec.from, spec.to};
    for (const QueuePairSpec& own :
         std::span(wiring.queuePairs).subspan(spec.firstQueuePair, spec.queuePairCount)) {
        if (own.sendPath.path != noId) {
            std::ranges::copy(forwarding.pathOf(own.sendPath.path), std::back_inserter(flow.ports));
            continue;
        }
        flow.ports.push_back(own.sendPath.port);
        for (const LinkId link : fabric.linksAt(own.to)) {
            flow.ports.push_back(portOf(link, Direction::Down));
        }
    }
    sortUnique(flow.ports);
    return flow;
}

} // namespace

Recorder::Recorder(const RunState& run, Ports& ports, const Switches& switches, const Senders& senders,
                   const Wiring& wiring, const Forwarding& forwarding)
    : run_(run), ports_(ports), switches_(switches), senders_(senders),
      frameLength_(
          toTicks(Seconds{minPacketsInFrame * run.thresholds.packet / run.cableRate.bytesPerSecond()})),
      before_(ports.portCount()) {
    recording_.pauses = run.thresholds.pauses;
    const char* lossless = run.thresholds.hasCredits ? "credit limit" : "XOFF";
    recording_.limitName = run.thresholds.pauses ? lossless : "drop limit";
    recording_.controlName = std::array{"", "DCQCN", "window", "NSCC"}.at(
        static_cast<std::size_t>(run.scenario.transport.congestionControl));
    for (PortId port = 0; port < ports.portCount(); ++port) {
        if (const PortThresholds& levels = switches.thresholdsOf(port); std::isfinite(levels.markFrom)) {
            recording_.ecn.push_back({levels.markFrom, levels.markAll});
        }
    }
    std::vector<const ConnectionSpec*> all;
    for (const ConnectionSpec& spec : wiring.connections) {
        if (spec.crossesFabric()) {
            all.push_back(&spec);
        }
    }
    recording_.connectionCount = all.size();
    const std::size_t count = std::min(all.size(), Recording::maxFlows);
    for (std::size_t at = 0; at < count; ++at) {
        connections_.push_back(all[at * all.size() / count]);
        recording_.flows.push_back(describeFlow(*connections_.back(), wiring, forwarding, run.fabric()));
    }
    sentBefore_.resize(count);
}

void Recorder::reach(Ticks time) {
    while (frameEnd() <= time) {
        Frame frame = takeFrame();
        // Queues that stand, as in a pause, show in every frame until the next event.
        if (frame.ports.empty()) {
            index_ = time / frameLength_;
            return;
        }
        samples_ += frame.ports.size() + frame.flows.size();
        appendFrame(recording_.frames, std::move(frame));
        ++index_;
        while (recording_.frames.size() > Recording::maxFrames ||
               (samples_ > Recording::maxSamples && recording_.frames.size() > 1)) {
            doubleFrameLength();
        }
    }
}

PortSample Recorder::sampleOf(PortId portId) {
    Port& port = ports_[portId];
    PortCounters now = port.counters;
    now.pausedTime = ports_.pausedTime(portId, frameEnd());
    const PortCounters before = std::exchange(before_[portId], now);
    float queued = std::exchange(port.counters.peakQueued, static_cast<float>(port.queuedBytes));
    port.counters.peakHeld = static_cast<float>(switches_.heldBytes(portId));
    double limit = 0;
    if (run_.isScheduled()) {
        Port& credits = ports_[ports_.creditPortOf(portId)];
        queued += std::exchange(credits.counters.peakQueued, static_cast<float>(credits.queuedBytes));
    } else if (run_.thresholds.pauses && port.head >= run_.fabric().gpuCount()) {
        const PortThresholds& levels = switches_.thresholdsOf(portId);
        limit = run_.thresholds.hasCredits
                    ? levels.credit
                    : std::max(1.0, run_.thresholds.xoff(levels, switches_.freeBytes(port.head)));
    } else if (!run_.thresholds.pauses && port.tail >= run_.fabric().gpuCount()) {
        // The depth at which it would hold as much as is left free.
        limit = (switches_.freeBytes(port.tail) + static_cast<double>(port.queuedBytes)) / 2;
    }
    return {portId,
            queued,
            now.peakHeld,
            static_cast<float>(limit),
            static_cast<float>(now.sentBytes - before.sentBytes),
            static_cast<float>(inSeconds(now.pausedTime - before.pausedTime)),
            now.losses + now.overflows - before.losses - before.overflows,
            now.marks - before.marks,
            now.replays - before.replays};
}

Frame Recorder::takeFrame() {
    Frame frame{index_};
    for (PortId port = 0; port < ports_.portCount(); ++port) {
        if (const PortSample sample = sampleOf(port);
            sample.queued + sample.held + sample.sent + sample.pausedSeconds > 0 || sample.drops > 0) {
            frame.ports.push_back(sample);
        }
    }
    for (std::uint32_t flow = 0; flow < connections_.size(); ++flow) {
        const ConnectionSpec& spec = *connections_[flow];
        std::int64_t sent = 0;
        double allowed = 0;
        bool isActive = false;
        for (QueuePairId id = spec.firstQueuePair; id < spec.firstQueuePair + spec.queuePairCount; ++id) {
            sent += senders_[id].sentBytes;
            allowed += senders_.allowedShare(id, frameEnd()) * run_.cableRate.bytesPerSecond();
            isActive = isActive || senders_[id].acknowledged < senders_[id].end;
        }
        if (const std::int64_t added = sent - std::exchange(sentBefore_[flow], sent); added > 0 || isActive) {
            allowed = std::min(allowed, run_.scenario.fabric.nicRate().bytesPerSecond());
            frame.flows.push_back({flow, static_cast<float>(added), static_cast<float>(allowed)});
        }
    }
    frame.ports.shrink_to_fit();
    return frame;
}

void Recorder::doubleFrameLength() {
    frameLength_ *= 2;
    index_ /= 2;
    for (Frame& frame : std::exchange(recording_.frames, {})) {
        frame.index /= 2;
        appendFrame(recording_.frames, std::move(frame));
    }
    samples_ = 0;
    for (const Frame& frame : recording_.frames) {
        samples_ += frame.ports.size() + frame.flows.size();
    }
}

Recording Recorder::finish() {
    reach(frameEnd());
    recording_.frameLength = frameLength_;
    return std::move(recording_);
}

} // namespace stallscope
