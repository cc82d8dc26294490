#pragma once

#include "core/flow/fluid/congestion.h"
#include "core/flow/fluid/max_min.h"
#include "core/flow/fluid/traffic.h"

#include <optional>
#include <stop_token>
#include <vector>

namespace stallscope {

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
    /// Among more than its square, what queues do to the rates holds for as long, too.
    static constexpr std::size_t maxExactFlows = 64;

    explicit FluidNetwork(const std::stop_token& stop = {}, std::size_t exactFlows = maxExactFlows)
        : stop_(stop), exactFlows_(exactFlows), solver_(stop) {}

    /// Drops all traffic and sets the clock to 0. Without `congestion`, queues neither pause nor overflow.
    void reset(std::span<const double> capacities, Congestion* congestion = nullptr);
    /// The traffic must stay valid until it has ended, and have at least one flow.
    void start(const Traffic& traffic, const Admission& admission);
    /// Runs the clock up to `until`, but stops early, giving its tag, when some traffic ends.
    std::optional<std::uint32_t> advance(double until = std::numeric_limits<double>::infinity());

    double now() const { return now_; }

private:
    struct Sender {
        Admission admission;
        const Traffic* traffic = nullptr;
        double started = 0;
        std::size_t flowsLeft = 0;
        double lastEnd = 0;
    };
    /// DCQCN gives up a rate quickly and regains it slowly.
    struct Ceiling {
        double rate = std::numeric_limits<double>::infinity();
        double time = 0;
    };
    struct Progress {
        std::uint32_t sender = 0;
        std::uint32_t flow = 0;
        double bytesLeft = 0;
        /// With what was sent in vain.
        double bytesSent = 0;
        Ceiling ceiling;
        bool isMarked = false;
        double markedBytes = 0;
        /// It starts behind what stands in the queues. Negative until that is known.
        double heldUntil = -1;
    };

    /// The flows that would end by `reach` all give up their capacity at `time`.
    struct Event {
        double time = 0;
        double reach = 0;
    };

    void solve();
    bool mayCongest() const;
    void solveUnderLimits();
    bool applyQueues();
    double minHold() const;
    Event nextEvent(double until);
    void updateCeiling(Progress& flow, double rate, double until);
    void moveTo(const Event& event);
    void endFlow(const Progress& flow, double end);
    bool hasOneClass() const;

    std::stop_token stop_;
    std::size_t exactFlows_;
    MaxMinSolver solver_;
    std::span<const double> capacities_;
    Congestion* congestion_ = nullptr;
    double now_ = 0;
    double lastStart_ = 0;
    /// When a passing backlog will have drained.
    double ratesExpire_ = 0;
    std::vector<Sender> senders_;
    std::vector<std::uint32_t> endedTags_;
    std::vector<Demand> demands_;
    std::vector<Progress> progress_;
    /// Empty when the flows have changed since the last solve.
    std::vector<double> rates_;
    /// The same before queues act on them, which they do anew as backlogs drain.
    std::vector<double> fairRates_;
    /// When each flow would end at its rate.
    std::vector<double> ends_;
    /// What flows put on the wire, which is more than their rates where buffers overflow. Empty where
    /// queues change nothing.
    std::span<const double> wireRates_;
    std::vector<BacklogSource> sources_;
    /// Of flows that have ended, for when their traffic is sent again.
    std::map<std::pair<const Traffic*, std::uint32_t>, Ceiling> ceilings_;
    /// True once any flow has had a ceiling or been held.
    bool hasLimits_ = false;
};

} // namespace stallscope
