#include "ui/state/packet_check.h"

#include "core/base/cancellation.h"

#include <exception>
#include <utility>

namespace stallscope::ui {
namespace {

/// While a slider moves, the flow engine needs the processor more than a plan does.
constexpr std::chrono::milliseconds quietBeforePlanning{150};

std::shared_ptr<const FinishedCheck> playCheck(const Scenario& asked, const Reduction& plan,
                                               std::function<void(double)> onProgress,
                                               const std::stop_token& stop) {
    const std::optional<BothResults> results =
        playOnBothEngines(plan.scenario, {.records = true, .onProgress = std::move(onProgress)}, stop);
    if (!results) {
        throw Cancelled();
    }
    return std::make_shared<FinishedCheck>(
        FinishedCheck{asked, plan, *results, RecordingSummary(*results->packet->recording)});
}

} // namespace

PacketCheck::PacketCheck(const Document& document) : document_(document) {
    planDelay_.setSingleShot(true);
    planDelay_.setInterval(quietBeforePlanning);
    connect(&planDelay_, &QTimer::timeout, this, &PacketCheck::launch);
    connect(&document, &Document::scenarioChanged, this, &PacketCheck::forgetPlan);
}

void PacketCheck::setBudget(Seconds budget) {
    if (std::exchange(budget_, budget) != budget) {
        forgetPlan();
    }
}

void PacketCheck::setPlanWanted(bool wanted) {
    if (std::exchange(planWanted_, wanted) != wanted && !running_) {
        restartPlanning();
    }
}

void PacketCheck::start() {
    if (running_) {
        return;
    }
    running_ = true;
    cancelled_ = false;
    progress_ = 0;
    error_.clear();
    planDelay_.stop();
    launch();
    emit changed();
}

void PacketCheck::cancel() {
    if (std::exchange(running_, false)) {
        cancelled_ = true;
        restartPlanning();
        emit changed();
    }
}

void PacketCheck::forgetPlan() {
    cancelled_ = std::exchange(running_, false) || cancelled_;
    plan_.reset();
    error_.clear();
    restartPlanning();
    emit changed();
}

void PacketCheck::restartPlanning() {
    ++newestTask_;
    worker_.replace({});
    if (lacksPlan()) {
        planDelay_.start();
    } else {
        planDelay_.stop();
    }
}

void PacketCheck::launch() {
    worker_.replace([this, task = ++newestTask_, scenario = document_.scenario(), budget = budget_,
                     known = plan_, plays = running_](const std::stop_token& stop) {
        try {
            const std::shared_ptr<const Reduction> reduction =
                known ? known : std::make_shared<const Reduction>(reduceForPackets(scenario, budget, stop));
            post(task, [this, reduction] { plan_ = reduction; });
            if (!plays) {
                return;
            }
            const auto onProgress = [&](double share) { post(task, [this, share] { progress_ = share; }); };
            post(task, [this, check = playCheck(scenario, *reduction, onProgress, stop)] {
                finished_ = check;
                running_ = false;
            });
        } catch (const Cancelled&) {
            return;
        } catch (const std::exception& problem) {
            post(task, [this, message = QString::fromUtf8(problem.what())] {
                error_ = message;
                running_ = false;
            });
        }
    });
}

void PacketCheck::post(std::uint64_t task, std::function<void()> change) {
    const auto deliver = [this, task, apply = std::move(change)] {
        if (task == newestTask_) {
            apply();
            emit changed();
        }
    };
    QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
}

} // namespace stallscope::ui
