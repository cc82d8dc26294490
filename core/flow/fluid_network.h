#pragma once

#include "core/flow/max_min.h"

#include <optional>
#include <stop_token>
#include <vector>

namespace stallscope {

/// Connections that advance together, such as a whole ring, or a single one.
struct Flow {
    std::uint32_t firstShare = 0;
    std::uint32_t shareCount = 0;
    double bytes = 0;  ///< on the wire, for each of its connections
    double weight = 1; ///< queue pairs of each connection
    /// What latency and overheads allow, in bytes a second.
    double maxRate = std::numeric_limits<double>::infinity();
};

/// What one stage puts on the network.
struct Traffic {
    std::vector<Share> shares;
    std::vector<Flow> flows;

    std::span<const Share> sharesOf(const Flow& flow) const {
        return std::span(shares).subspan(flow.firstShare, flow.shareCount);
    }
};

struct Admission {
    /// Given back when the traffic ends.
    std::uint32_t tag = 0;
    int priority = 0;
    double weight = 1;
    /// How many times over the traffic is sent.
    double volume = 1;
    /// If given, gets each flow's duration in seconds.
    std::span<double> durations;
};

/// The event loop. Rates are solved anew when traffic starts or ends, and hold in between. Times are seconds.
class FluidNetwork {
public:
    /// Among more flows than this, those that end within a few percent of each other make one event.
    static constexpr std::size_t mostExactFlows = 64;

    explicit FluidNetwork(std::stop_token stop = {}, std::size_t exactFlows = mostExactFlows)
        : stop_(std::move(stop)), exactFlows_(exactFlows) {}

    /// Drops all traffic and sets the clock to 0.
    void reset(std::span<const double> capacities);
    /// The traffic must outlive its play, and have at least one flow.
    void start(const Traffic& traffic, const Admission& admission);
    /// Runs the clock up to `until`, but stops early, giving its tag, when some traffic ends.
    std::optional<std::uint32_t> advance(double until = std::numeric_limits<double>::infinity());

    double now() const { return now_; }

private:
    struct Sender {
        Admission admission;
        double started = 0;
        std::size_t flowsLeft = 0;
        double lastEnd = 0;
    };
    struct Progress {
        std::uint32_t sender = 0;
        std::uint32_t flow = 0;
        double bytesLeft = 0;
    };

    /// The flows that would end by `reach` all give up their capacity at `time`.
    struct Event {
        double time = 0;
        double reach = 0;
    };

    Event nextEvent(double until);
    void moveTo(const Event& event);

    std::stop_token stop_;
    std::size_t exactFlows_;
    MaxMinSolver solver_;
    std::span<const double> capacities_;
    double now_ = 0;
    std::vector<Sender> senders_;
    std::vector<std::uint32_t> endedTags_;
    std::vector<Demand> demands_;
    std::vector<Progress> progress_;
    /// Empty when the flows have changed since the last solve.
    std::span<const double> rates_;
};

} // namespace stallscope
