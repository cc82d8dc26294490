#include "core/flow/queues/executions.h"

#include "core/base/statistics.h"
#include "core/flow/queues/queue_network.h"
#include "core/transport/wire.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

constexpr double maxExecutions = 16;

/// The mean excess of the slowest quarter, which is the scale of an exponential tail. A timeout is a
/// step and no tail, so those that are `step` or more ahead of the slowest are left out.
double tailScaleOf(std::vector<double> durations, double step) {
    std::ranges::sort(durations, std::greater{});
    const auto ahead = std::ranges::lower_bound(durations, durations.front() - step, std::greater{});
    const std::size_t slowest = std::min<std::size_t>(
        durations.size() / 4, std::max<std::ptrdiff_t>(1, ahead - durations.begin()) - 1);
    double excess = 0;
    for (std::size_t at = 0; at < slowest; ++at) {
        excess += (durations[at] - durations[slowest]) / static_cast<double>(slowest);
    }
    return excess;
}

class ExecutionSeries {
public:
    ExecutionSeries(const QueueSetting& setting, const QueueSample& sample,
                    std::span<const double> fluidTimes, const PhaseSchedule& schedule)
        : setting_(setting), sample_(sample), fluidTimes_(fluidTimes), schedule_(schedule),
          starts_(sample.pairs.size()) {
        for (const QueueSample::QueuePair& pair : sample.pairs) {
            fluidTime_ = std::max(fluidTime_, fluidTimes[pair.flow]);
            oneWay_ = std::max(oneWay_, pair.roundTrip / 2);
        }
    }

    /// One job from its start. Senders keep their state from one execution to the next.
    void simulateJob(const QueueBudget& budget, RandomKey key, const std::stop_token& stop) {
        QueueNetwork network(setting_, sample_, budget.first, key, stop);
        std::vector<double> delays;
        double busyTime = 0;
        bool hasFailed = false;
        // A job's first execution meets fresh senders, so it stands for the others only where it
        // is too long for its start to matter.
        for (int index = 0;
             !hasFailed && index < schedule_.executions &&
             ((index < 2 && network.work() < budget.first / 2) || wantsMore(budget, network.work()));
             ++index) {
            network.advance(network.now() + (index > 0 ? schedule_.gap : 0));
            drawStarts(key / Purpose::Jitter / index);
            const double began = network.now();
            busyTime -= network.simulatedTime();
            network.startAfter(0, {}, starts_);
            network.advance(std::numeric_limits<double>::infinity());
            busyTime += network.simulatedTime();
            network.advance(network.now() + oneWay_);
            hasFailed = network.hasFailed();
            ++executions_;
            if (!hasFailed) {
                delays.push_back(takeDurations(network, began) - fluidTime_);
                tailScale_.add(tailScaleOf(outcome_.durations,
                                           network.queues().hasDropped()
                                               ? packetTimeout(setting_.scenario.transport).count() / 2
                                               : fluidTime_));
            }
        }
        ++jobs_;
        failures_ += hasFailed ? 1 : 0;
        work_ += network.work();
        // The later half stands for all executions that were not simulated.
        const std::size_t early = delays.size() / 2;
        for (std::size_t index = 0; index < delays.size(); ++index) {
            delays_.push_back({delays[index], index < early
                                                  ? 1
                                                  : (schedule_.executions - static_cast<double>(early)) /
                                                        static_cast<double>(delays.size() - early)});
        }
        network.queues().addMarks(outcome_.marks);
        outcome_.retransmission = std::max(outcome_.retransmission, network.retransmission());
        outcome_.pausedShare = std::max(outcome_.pausedShare, network.queues().pausedTime() / busyTime);
    }

    bool wantsMore(const QueueBudget& budget, double workUnderWay = 0) const {
        return executions_ < maxExecutions && work_ + workUnderWay < budget.more;
    }

    QueueOutcome finish() {
        outcome_.work = work_;
        outcome_.tailScale = tailScale_.mean();
        outcome_.delay = Distribution(std::move(delays_));
        outcome_.fatalHazard = -std::log1p(-failures_ / jobs_) * jobs_ / executions_;
        if (!outcome_.durations.empty()) {
            const double scale = (fluidTime_ + outcome_.delay.mean()) / std::ranges::max(outcome_.durations);
            std::ranges::for_each(outcome_.durations, [=](double& time) { time *= scale; });
        }
        return std::move(outcome_);
    }

private:
    void drawStarts(RandomKey key) {
        for (std::size_t index = 0; schedule_.spread > 0 && index < starts_.size(); ++index) {
            const std::uint32_t nic = sample_.hops[sample_.pairs[index].firstHop].port;
            starts_[index] = schedule_.spread * RandomStream(key / nic).normal();
        }
        const double earliest = std::ranges::min(starts_);
        std::ranges::for_each(starts_, [=](double& start) { start -= earliest; });
    }

    /// Gives the longest. What late starts alone cost is the kernel's to add, and is taken off.
    double takeDurations(const QueueNetwork& network, double began) {
        std::vector<double> firstStart(sample_.ports.size(), std::numeric_limits<double>::infinity());
        for (std::size_t index = 0; index < starts_.size(); ++index) {
            double& first = firstStart[sample_.pairs[index].bottleneck];
            first = std::min(first, starts_[index]);
        }
        outcome_.durations.clear();
        for (std::size_t index = 0; index < starts_.size(); ++index) {
            const QueueSample::QueuePair& pair = sample_.pairs[index];
            const QueueSample::Hop& nic = sample_.hops[pair.firstHop];
            const double alone =
                pair.packets * pair.packetBytes * nic.weight / sample_.ports[nic.port].capacity;
            const double fluid = fluidTimes_[pair.flow];
            const double lateness =
                std::max(firstStart[pair.bottleneck], starts_[index] + std::min(0.0, alone - fluid));
            outcome_.durations.push_back(network.finishOf(index) - began - lateness);
        }
        return std::max(fluidTime_, std::ranges::max(outcome_.durations));
    }

    const QueueSetting& setting_;
    const QueueSample& sample_;
    std::span<const double> fluidTimes_;
    PhaseSchedule schedule_;
    double fluidTime_ = 0;
    double oneWay_ = 0;
    /// By queue pair.
    std::vector<double> starts_;
    std::vector<WeightedSample> delays_;
    Moments tailScale_;
    double executions_ = 0;
    double jobs_ = 0;
    double failures_ = 0;
    double work_ = 0;
    QueueOutcome outcome_;
};

} // namespace

QueueOutcome simulateExecutions(const QueueSetting& setting, const QueueSample& sample,
                                std::span<const double> fluidTimes, const PhaseSchedule& schedule,
                                const QueueBudget& budget, RandomKey key, const std::stop_token& stop) {
    ExecutionSeries series(setting, sample, fluidTimes, schedule);
    for (std::uint64_t job = 0; job == 0 || series.wantsMore(budget); ++job) {
        series.simulateJob(budget, key / job, stop);
    }
    return series.finish();
}

} // namespace stallscope
