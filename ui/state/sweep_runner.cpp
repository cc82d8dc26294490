#include "ui/state/sweep_runner.h"

namespace stallscope::ui {

SweepRunner::SweepRunner() {
    announcement_.setSingleShot(true);
    announcement_.setInterval(100);
    connect(&announcement_, &QTimer::timeout, this, &SweepRunner::changed);
}

void SweepRunner::play(const SweepPlan& plan) {
    if (!sweep_ || sweep_->plan != plan) {
        sweep_.emplace(plan);
        error_.clear();
        ++newestPlan_;
    } else if (isPlaying_ || !error_.isEmpty()) {
        return;
    }
    isPlaying_ = true;
    worker_.replace(
        [this, plan, number = newestPlan_, points = sweep_->pending()](const std::stop_token& stop) {
            const auto keep = [&](std::size_t index, const SweepPoint& point) {
                deliver(number, [this, index, point] { sweep_->points[index] = point; });
            };
            try {
                playSweep(plan, points, keep, 0, stop);
            } catch (const std::exception& problem) {
                deliver(number, [this, text = QString::fromUtf8(problem.what())] { error_ = text; });
            }
        });
}

void SweepRunner::pause() {
    isPlaying_ = false;
    worker_.replace({});
}

std::size_t SweepRunner::playedPoints() const {
    return sweep_ ? std::ranges::count_if(sweep_->points, [](const auto& point) { return point.has_value(); })
                  : 0;
}

void SweepRunner::deliver(std::uint64_t plan, std::function<void()> action) {
    const auto receive = [this, plan, apply = std::move(action)] {
        if (plan == newestPlan_) {
            apply();
            if (!announcement_.isActive()) {
                announcement_.start();
            }
        }
    };
    QMetaObject::invokeMethod(this, receive, Qt::QueuedConnection);
}

} // namespace stallscope::ui
