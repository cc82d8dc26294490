#include "core/review/operator_settings.h"
#include "core/base/time_left.h"

#include "core/base/cancellation.h"
#include "core/base/format.h"
#include "core/review/drain_threshold.h"
#include "core/review/paired_difference.h"
#include "core/scenario/fault_types.h"
#include "core/study/study.h"
#include "core/transport/headroom.h"
#include "core/transport/retransmission_timer.h"
#include "core/transport/thresholds.h"

#include <cmath>

namespace stallscope {
namespace {

/// NCCL_IB_TIMEOUT is n for a timeout of 4.096 µs × 2^n.
constexpr Microseconds ibTimeoutUnit{4.096};
constexpr int highestIbTimeout = 31;
/// A gain below this share of the time is not worth leaving a usual setting for.
constexpr double worthwhileGain = 0.005;

std::string inKilobytes(double bytes) {
    return formatNumber(bytes / 1000) + " kB";
}

std::string describeIbTimeout(Seconds timeout) {
    const double exponent = std::log2(timeout / ibTimeoutUnit);
    return (std::abs(exponent - std::round(exponent)) < 0.01 ? "" : "about ") +
           formatNumber(std::round(exponent)) + " (" + formatDuration(timeout) + ")";
}

class OperatorAdviser {
public:
    OperatorAdviser(const Scenario& scenario, std::size_t job, const OperatorOptions& options,
                    std::stop_token stop)
        : scenario_(scenario), job_(job), options_(options), stop_(std::move(stop)) {
        constexpr int gpuRuns = 1 << 15;
        scenario_.runs =
            options.runs.value_or(std::min(scenario.runs, std::clamp(gpuRuns / scenario.fabric.gpus, 4, 64)));
    }

    std::vector<OperatorSetting> advise() {
        own_ = simulate(scenario_);
        addTimer();
        addPfc();
        const std::array later{&OperatorAdviser::addEcn, &OperatorAdviser::addQueuePairs,
                               &OperatorAdviser::addDrain};
        for (std::size_t at = 0; at < later.size(); ++at) {
            if (options_.onProgress) {
                options_.onProgress(settings_, shareOfWork(at + 1, later.size() - at));
            }
            (this->*later.at(at))();
        }
        return settings_;
    }

private:
    std::shared_ptr<const Result> simulate(const Scenario& scenario) const {
        auto result = runStudy(scenario, {.threads = options_.threads, .diagnoses = false}, stop_);
        throwIfStopped(stop_);
        return result;
    }

    /// Against the scenario as it is. Runs that fail count as time lost.
    double timeWith(const Scenario& changed) const {
        const JobResult& before = own_->jobs.at(job_);
        const JobResult after = changed == scenario_ ? before : simulate(changed)->jobs.at(job_);
        const std::optional<PairedDifference> change = pairUp(before, after);
        const double ratio = change && change->a.count() > 0 ? change->b / change->a : 1;
        return ratio * std::max(1 - before.failedRuns.value, 0.01) /
               std::max(1 - after.failedRuns.value, 0.01);
    }

    /// The first whose time is about as short as any, and that time.
    template <typename Value, std::size_t Count, typename Edit>
    std::pair<Value, double> firstAsFastAsAny(const std::array<Value, Count>& values, Edit edit) const {
        std::array<double, Count> times{};
        std::ranges::transform(values, times.begin(), [&](Value value) {
            Scenario changed = scenario_;
            edit(changed, value);
            return timeWith(changed);
        });
        const double bar = std::ranges::min(times) * (1 + worthwhileGain);
        const auto* first = std::ranges::find_if(times, [&](double time) { return time <= bar; });
        return {values.at(first - times.begin()), *first};
    }

    static std::string describeGain(double time) {
        return time < 1 - worthwhileGain ? " It saves " + formatPercent(1 - time) + " of the time." : "";
    }

    void addUnused(std::string key, std::string name, std::string reason) {
        settings_.push_back(
            {std::move(key), std::move(name), "not used", "", std::nullopt, std::move(reason)});
    }

    void addTimer() {
        if (scenario_.protocol() == Protocol::Tcp) {
            addUnused("nccl_ib_timeout", "NCCL_IB_TIMEOUT", "TCP has its own timer.");
            addUnused("nccl_ib_retry_cnt", "NCCL_IB_RETRY_CNT", "TCP has its own retries.");
            return;
        }
        const RetransmissionTimer now = RetransmissionTimer::ofPackets(scenario_.transport);
        const Seconds least = roundTripsInTimeout * longestRoundTrip(scenario_, *own_->fabric);
        const Seconds flap = std::max(scenario_.reliability.flap, longestOutageOf(scenario_.faults));
        const auto timerAt = [&](int exponent) {
            const Seconds longest = ibTimeoutUnit * std::exp2(exponent);
            return RetransmissionTimer(now.backsOff() ? std::min(now.first(), longest) : longest, longest,
                                       maxHardwareRetries);
        };
        int exponent = 1;
        while (exponent < highestIbTimeout &&
               (timerAt(exponent).longest() < least || timerAt(exponent).lastRetry() < flap)) {
            ++exponent;
        }
        const bool outlasts = timerAt(exponent).lastRetry() >= flap;
        settings_.push_back(
            {"nccl_ib_timeout", "NCCL_IB_TIMEOUT", describeIbTimeout(now.longest()),
             describeIbTimeout(timerAt(exponent).longest()) + (now.backsOff() ? " or more" : ""), exponent,
             (outlasts ? "The lowest value whose retries outlast a flap of "
                       : "No value outlasts a flap of ") +
                 formatDuration(flap) + ". " +
                 (now.backsOff() ? "With back-off it only caps the wait, so a higher value costs little."
                                 : "Without back-off each lost last packet waits this long.")});
        settings_.push_back({"nccl_ib_retry_cnt", "NCCL_IB_RETRY_CNT",
                             formatCount(scenario_.transport.retries), formatCount(maxHardwareRetries),
                             maxHardwareRetries,
                             "The most that hardware allows. As set now, a sender survives an outage of " +
                                 formatDuration(now.lastRetry()) + "."});
    }

    /// What the switches would have with every threshold on auto.
    Scenario withUsualThresholds() const {
        Scenario usual = scenario_;
        usual.transport.pfcXoff.reset();
        usual.transport.pfcXon.reset();
        usual.transport.pfcHeadroom.reset();
        usual.transport.ecnThreshold.reset();
        return usual;
    }

    void addPfc() {
        const Fabric& fabric = *own_->fabric;
        const Thresholds now(scenario_, fabric);
        if (!scenario_.transport.pfc || now.hasCredits ||
            scenario_.routing.scheme == RoutingScheme::Scheduled) {
            addUnused("pfc_xoff_bytes", "PFC XOFF, XON", "This stack has no PFC.");
            addUnused("pfc_headroom_bytes", "PFC headroom", "This stack has no PFC.");
            return;
        }
        const Thresholds usual(withUsualThresholds(), fabric);
        const auto levels = [](const Thresholds& own) {
            return own.fixedXoff
                       ? inKilobytes(own.xoff(own, own.buffer)) + ", " + inKilobytes(own.xon(own, own.buffer))
                       : "dynamic, α = 1/8";
        };
        settings_.push_back(
            {"pfc_xoff_bytes", "PFC XOFF, XON", levels(now), levels(usual), usual.xoff(usual, usual.buffer),
             "An eighth of the free buffer, at most " + inKilobytes(usual.xoff(usual, usual.buffer)) +
                 ", so that ECN acts before a pause. XON is " + inKilobytes(Thresholds::resumeOffset) +
                 " lower."});
        const Link& longest = *std::ranges::max_element(
            fabric.links(), {}, [](const Link& link) { return link.latency.count() * link.rate.gbps; });
        const double needed = largestNeededHeadroom(scenario_).asDouble();
        const std::optional<Bytes> given = scenario_.transport.pfcHeadroom;
        settings_.push_back({"pfc_headroom_bytes", "PFC headroom",
                             inKilobytes(given ? given->asDouble() : needed), inKilobytes(needed), needed,
                             "The data that still arrives after XOFF on the longest cable, whose delay is " +
                                 formatDuration(longest.latency) + "."});
    }

    void addEcn() {
        const Thresholds now(scenario_, *own_->fabric);
        if (own_->hotLinks.empty()) {
            addUnused("ecn_kmin_bytes", "ECN Kmin, Kmax, Pmax", "No traffic crosses the fabric.");
            return;
        }
        if (!std::isfinite(now.markFrom)) {
            addUnused("ecn_kmin_bytes", "ECN Kmin, Kmax, Pmax", "No sender reacts to ECN marks.");
            return;
        }
        const double usual = Thresholds(withUsualThresholds(), *own_->fabric).markFrom;
        const auto scale = [&](Scenario& changed, double factor) {
            changed.transport.ecnThreshold =
                factor == 1 ? std::nullopt
                            : std::optional(Bytes{std::llround(std::max(now.packet, factor * usual))});
        };
        const auto [factor, time] = firstAsFastAsAny(std::array{1.0, 0.25, 4.0}, scale);
        Scenario advised = scenario_;
        scale(advised, factor);
        const Thresholds best(advised, *own_->fabric);
        const auto levels = [](const Thresholds& own) {
            return inKilobytes(own.markFrom) + ", " + inKilobytes(own.markAll) + ", " +
                   formatPercent(own.markAll > own.markFrom ? own.steepestMarkChance : 1);
        };
        settings_.push_back(
            {"ecn_kmin_bytes", "ECN Kmin, Kmax, Pmax", levels(now), levels(best), best.markFrom,
             (factor == 1
                  ? "The usual level for this link rate. A quarter of it or four times it is no faster."
                  : "Three levels were tried: the usual one, a quarter of it and four times it. This is the "
                    "fastest.") +
                 describeGain(time)});
    }

    void addQueuePairs() {
        const std::string name = "Queue pairs per connection";
        const std::string now = formatCount(scenario_.routing.queuePairs);
        if (!scenario_.routing.picksPaths()) {
            settings_.push_back(
                {"queue_pairs", name, now, "1", 1, "This load balancing spreads one flow over many paths."});
            return;
        }
        const auto [pairs, time] =
            firstAsFastAsAny(std::array{1, 2, 4, 8, 16},
                             [](Scenario& changed, int count) { changed.routing.queuePairs = count; });
        settings_.push_back(
            {"queue_pairs", name, now, formatCount(pairs), pairs,
             "NCCL_IB_QPS_PER_CONNECTION: the smallest count that is as fast as any up to 16." +
                 describeGain(time)});
    }

    void addDrain() {
        const std::string key = "drain_ber_after_fec";
        const std::string name = "Link drain threshold (BER)";
        const std::optional<DrainThreshold> drain = findDrainThreshold(*own_, job_, scenario_.runs, stop_);
        if (!drain) {
            settings_.push_back({key, name, "", "never", std::nullopt,
                                 own_->jobs[job_].jct.empty() && !own_->jobs[job_].serving
                                     ? "No run finishes, with or without errors."
                                     : "No link that the job uses has another path."});
            return;
        }
        const std::string cost = drain->costOfDraining < leastCostOfDraining
                                     ? "under " + formatPercent(leastCostOfDraining)
                                     : formatPercent(drain->costOfDraining);
        if (!drain->afterFec) {
            settings_.push_back(
                {key, name, "", "never", std::nullopt,
                 "At no BER does " + drain->link + " cost the job more than taking it down."});
            return;
        }
        settings_.push_back(
            {key, name, "", formatScientific(drain->afterFec->value) + " after FEC", drain->afterFec->value,
             "That is " + formatScientific(drain->beforeFec.value) + " before FEC. Taking " + drain->link +
                 " down slows the job by " + cost + ". Above this BER, its errors slow the job more."});
    }

    Scenario scenario_;
    std::size_t job_;
    const OperatorOptions& options_;
    std::stop_token stop_;
    std::shared_ptr<const Result> own_;
    std::vector<OperatorSetting> settings_;
};

} // namespace

std::optional<std::vector<OperatorSetting>> adviseOperator(const Scenario& scenario, std::size_t job,
                                                           const OperatorOptions& options,
                                                           const std::stop_token& stop) {
    try {
        return OperatorAdviser(scenario, job, options, stop).advise();
    } catch (const Cancelled&) {
        return std::nullopt;
    }
}

} // namespace stallscope
