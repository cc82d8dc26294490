#include "core/flow/shared_play.h"

#include "core/flow/job_stepper.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

constexpr std::uint32_t tagsForEachJob = 1U << 16U;
/// A window holds this many shares × steps, between the two limits on its steps.
constexpr double windowBudget = 1e5;
constexpr double fewestWindowSteps = 2;
constexpr double mostWindowSteps = 24;
/// A faster job plays several of its steps as one, so that it has at most this many to one of the slowest.
constexpr double mostStepsInSlowest = 8;

/// One step with the network to itself. Gives its duration.
double playAlone(JobStepper& stepper, const SharedNetwork& network, FluidNetwork& fluid) {
    fluid.reset(network.capacities, network.congestion);
    stepper.begin(0, 0, 1);
    while (!stepper.update(fluid)) {
        if (const std::optional<std::uint32_t> tag = fluid.advance(stepper.nextDue())) {
            stepper.trafficEnded(*tag, fluid.now());
        }
    }
    return fluid.now();
}

struct Player {
    const SharingJob* job;
    JobStepper stepper;
    RandomStream random;
    double aloneTime = 0;
    /// Not yet begun.
    double stepsLeft = 0;
    bool isRunning = false;
    double volume = 1;
    double began = 0;
    double idle = 0;
    std::vector<WeightedSample> waits;
    /// Where the waits of this window start.
    std::size_t windowFirst = 0;

    double usualStep() const { return aloneTime + job->idleTimes.mean(); }
};

class SharedPlay {
public:
    SharedPlay(std::span<const SharingJob> jobs, const SharedNetwork& network, RandomKey key,
               FluidNetwork& fluid)
        : fluid_(fluid), hasBackground_(!network.backgrounds.empty()) {
        double shares = 0;
        for (std::uint32_t index = 0; index < jobs.size(); ++index) {
            Player player{&jobs[index], JobStepper(jobs[index], index * tagsForEachJob),
                          RandomStream(key / index)};
            player.aloneTime = playAlone(player.stepper, network, fluid);
            player.stepsLeft = jobs[index].plan->stages.empty() ? 0 : static_cast<double>(jobs[index].steps);
            for (const StageTiming& stage : jobs[index].timing->stages) {
                shares += static_cast<double>(stage.traffic.shares.size());
            }
            players_.push_back(std::move(player));
        }
        windowSteps_ = std::clamp(std::floor(windowBudget / shares), fewestWindowSteps, mostWindowSteps);
        fluid.reset(network.capacities, network.congestion);
        for (const Background& background : network.backgrounds) {
            fluid.start(background.traffic, {.priority = background.priority, .weight = background.weight});
        }
    }

    SharingWaits play() {
        for (Player& player : players_) {
            player.isRunning = player.stepsLeft > 0;
        }
        openWindow();
        for (Player& player : players_) {
            beginStep(player);
        }
        while (settle()) {
            double due = std::numeric_limits<double>::infinity();
            for (const Player& player : players_) {
                due = player.isRunning ? std::min(due, player.stepper.nextDue()) : due;
            }
            if (const std::optional<std::uint32_t> tag = fluid_.advance(due)) {
                players_[*tag / tagsForEachJob].stepper.trafficEnded(*tag, fluid_.now());
            }
        }
        for (Player& player : players_) {
            player.waits.push_back({0, player.stepsLeft});
            result_.byJob.push_back(std::move(player.waits));
        }
        return std::move(result_);
    }

private:
    void beginStep(Player& player) {
        // Alone, a job waits for nothing, so its other steps need no playing.
        player.isRunning = player.stepsLeft > 0 &&
                           (hasBackground_ || std::ranges::count(players_, true, &Player::isRunning) > 1);
        if (player.isRunning) {
            // The first step meets empty queues, so it stands for no other.
            const double most = player.waits.empty() ? 1 : player.stepsLeft;
            player.volume =
                std::clamp(std::floor(slowestStep_ / mostStepsInSlowest / player.usualStep()), 1.0, most);
            player.stepsLeft -= player.volume;
            player.idle = player.volume > 1 ? player.job->idleTimes.mean()
                                            : player.job->idleTimes.quantile(player.random.uniform());
            player.began = fluid_.now();
            player.stepper.begin(player.began, player.idle, player.volume);
            result_.isExtrapolated = result_.isExtrapolated || player.volume > 1;
        }
    }

    /// Starts all that is due. False when no job is left.
    bool settle() {
        for (Player& player : players_) {
            while (player.isRunning && player.stepper.update(fluid_)) {
                const double wait =
                    (fluid_.now() - player.began) / player.volume - player.idle - player.aloneTime;
                player.waits.push_back({wait > 1e-6 * player.aloneTime ? wait : 0, player.volume});
                if (player.stepsLeft > 0 && isWindowFull()) {
                    skipAhead();
                    openWindow();
                }
                beginStep(player);
                if (!player.isRunning) {
                    openWindow();
                }
            }
        }
        return std::ranges::any_of(players_, &Player::isRunning);
    }

    void openWindow() {
        slowestStep_ = 0;
        for (Player& player : players_) {
            player.windowFirst = player.waits.size();
            slowestStep_ = player.isRunning ? std::max(slowestStep_, player.usualStep()) : slowestStep_;
        }
    }

    /// When every job has played enough, or one has played far more, as it does while it starves another.
    bool isWindowFull() const {
        double fewest = std::numeric_limits<double>::infinity();
        double most = 0;
        for (const Player& player : players_) {
            const auto played = static_cast<double>(player.waits.size() - player.windowFirst);
            fewest = player.isRunning ? std::min(fewest, played) : fewest;
            most = std::max(most, played);
        }
        return fewest >= windowSteps_ || most >= 2 * mostStepsInSlowest * windowSteps_;
    }

    /// Lets the window stand for all steps up to the one before some job's last.
    void skipAhead() {
        std::vector<double> played;
        std::vector<double> stepTimes;
        double span = std::numeric_limits<double>::infinity();
        for (const Player& player : players_) {
            double steps = 0;
            double waited = 0;
            for (const WeightedSample& wait : std::span(player.waits).subspan(player.windowFirst)) {
                steps += wait.weight;
                waited += wait.weight * wait.value;
            }
            played.push_back(player.isRunning ? steps : 0);
            stepTimes.push_back(player.usualStep() + waited / std::max(1.0, steps));
            span = played.back() > 0 ? std::min(span, (player.stepsLeft - 1) * stepTimes.back()) : span;
        }
        for (std::size_t index = 0; index < players_.size(); ++index) {
            Player& player = players_[index];
            const double skipped = std::min(player.stepsLeft - 1, std::round(span / stepTimes[index]));
            if (played[index] > 0 && skipped > 0) {
                for (WeightedSample& wait : std::span(player.waits).subspan(player.windowFirst)) {
                    wait.weight *= 1 + skipped / played[index];
                }
                player.stepsLeft -= skipped;
                result_.isExtrapolated = true;
            } else if (player.isRunning && std::isfinite(span) && span > 0) {
                // Too slow to finish a step in that time, so the step under way lasts through it.
                player.began -= span;
            }
        }
    }

    FluidNetwork& fluid_;
    bool hasBackground_;
    std::vector<Player> players_;
    double windowSteps_ = 0;
    double slowestStep_ = 0;
    SharingWaits result_;
};

} // namespace

std::vector<double> findOverlapWaits(const SharingJob& job, const SharedNetwork& network,
                                     FluidNetwork& fluid) {
    JobStepper stepper(job, 0);
    playAlone(stepper, network, fluid);
    return {stepper.waits().begin(), stepper.waits().end()};
}

SharingWaits findSharingWaits(std::span<const SharingJob> jobs, const SharedNetwork& network, RandomKey key,
                              FluidNetwork& fluid) {
    return SharedPlay(jobs, network, key, fluid).play();
}

} // namespace stallscope
