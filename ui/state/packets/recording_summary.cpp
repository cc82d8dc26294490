#include "ui/state/packets/recording_summary.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace stallscope::ui {
namespace {

/// Adds up unlike signs of congestion, each as a share of the worst of its kind.
class CongestionScale {
public:
    explicit CongestionScale(const std::vector<PortTotals>& all) {
        for (const PortTotals& own : all) {
            worst_.deepest = std::max(worst_.deepest, own.deepest);
            worst_.paused = std::max(worst_.paused, own.paused);
            worst_.drops = std::max(worst_.drops, own.drops);
            worst_.marks = std::max(worst_.marks, own.marks);
        }
    }

    double of(const PortTotals& own) const {
        return own.deepest / worst_.deepest + own.paused / worst_.paused + own.drops / worst_.drops +
               (own.marks + own.replays) / worst_.marks;
    }

private:
    /// These floors keep a stray loss or mark from counting as much as the deepest queue.
    PortTotals worst_{.deepest = 1, .paused = Microseconds{1}, .drops = 20, .marks = 20};
};

std::vector<PortTotals> rankPorts(const Recording& recording) {
    std::map<PortId, PortTotals> byPort;
    for (const Frame& frame : recording.frames) {
        for (const PortSample& sample : frame.ports) {
            byPort[sample.id].add(sample);
        }
    }
    std::vector<PortTotals> ports;
    ports.reserve(byPort.size());
    for (const auto& entry : byPort) {
        ports.push_back(entry.second);
    }
    const CongestionScale scale(ports);
    std::ranges::stable_sort(ports, std::greater(),
                             [&](const PortTotals& own) { return std::tuple(scale.of(own), own.sent); });
    return ports;
}

/// In frames. Senders that start a little apart leave silences that are short beside the compute between
/// steps, and beside the traffic as a whole.
std::int64_t longestSilenceWithinBurst(const std::vector<Frame>& frames) {
    constexpr std::int64_t alwaysWithin = 8;
    std::int64_t longest = 0;
    for (std::size_t at = 1; at < frames.size(); ++at) {
        longest = std::max(longest, frames[at].index - frames[at - 1].index);
    }
    return std::max(alwaysWithin, std::min<std::int64_t>(longest / 4, std::ssize(frames) / 2));
}

std::vector<Burst> findBursts(const std::vector<Frame>& frames) {
    const std::int64_t within = longestSilenceWithinBurst(frames);
    std::vector<Burst> bursts;
    for (std::size_t at = 0; at < frames.size(); ++at) {
        const std::int64_t before = at > 0 ? frames[at - 1].index : 0;
        // A silence that takes little of a chart's width, such as a timeout, stays in it too.
        if (at == 0 ||
            frames[at].index - before > std::max(within, (before - frames[bursts.back().first].index) / 2)) {
            bursts.push_back({at, at});
        }
        bursts.back().last = at;
    }
    return bursts;
}

std::size_t findBusiestFrame(const std::vector<Frame>& frames, const std::vector<PortTotals>& ports) {
    const CongestionScale scale(ports);
    std::vector<std::tuple<bool, double>> scores;
    for (const Frame& frame : frames) {
        double sum = 0;
        for (const PortSample& sample : frame.ports) {
            PortTotals own;
            own.add(sample);
            // One frame holds a small share of a port's events, but may hold all of its depth.
            own.deepest /= static_cast<double>(frames.size());
            sum += scale.of(own);
        }
        // The charts open on the first port, which should have something to show.
        scores.emplace_back(frame.port(ports.front().id).queued >= ports.front().deepest / 2, sum);
    }
    return static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
}

} // namespace

void PortTotals::add(const PortSample& sample) {
    id = sample.id;
    deepest = std::max<double>(deepest, sample.queued);
    sent += sample.sent;
    paused += Seconds{sample.pausedSeconds};
    drops += sample.drops;
    marks += sample.marks;
    replays += sample.replays;
}

RecordingSummary::RecordingSummary(const Recording& recording)
    : ports(rankPorts(recording)), bursts(findBursts(recording.frames)) {
    if (!ports.empty()) {
        deepestQueue = std::ranges::max(ports, {}, &PortTotals::deepest).deepest;
        busiestFrame = findBusiestFrame(recording.frames, ports);
    }
}

Burst RecordingSummary::burstAround(std::size_t frame) const {
    const auto found = std::ranges::lower_bound(bursts, frame, {}, &Burst::last);
    return found != bursts.end() ? *found : Burst{};
}

} // namespace stallscope::ui
