#include "core/study/run_pool.h"

#include "core/base/cancellation.h"
#include "core/flow/attribution.h"
#include "core/study/in_parallel.h"

#include <algorithm>

namespace stallscope {

RunPool::RunPool(const Experiment& experiment, int threads, FirstRunHook onFirstRun,
                 const std::stop_token& stop)
    : experiment_(experiment), threads_(threadsFor(threads, experiment.fabric->gpuCount())),
      onFirstRun_(std::move(onFirstRun)), records_(experiment.scenario.runs), isFinished_(records_.size()),
      failedRun_(records_.size()), forwardStop_(stop, [this] { stop_.request_stop(); }) {
    workers_.emplace_back([this] { work(); });
}

void RunPool::useThreads(std::size_t spared) {
    while (workers_.size() < std::min(threads_ - spared, records_.size())) {
        workers_.emplace_back([this] { work(); });
    }
}

RunPool::~RunPool() {
    stop_.request_stop();
}

void RunPool::waitForAll(std::chrono::steady_clock::time_point until) {
    std::unique_lock lock(mutex_);
    wanted_ = records_.size();
    changed_.wait_until(lock, stop_.get_token(), until, [this] { return hasEnough(); });
}

std::span<const RunRecord> RunPool::waitForMore(std::chrono::steady_clock::time_point notBefore) {
    waitForAll(notBefore);
    std::unique_lock lock(mutex_);
    wanted_ = given_ + 1;
    changed_.wait(lock, stop_.get_token(), [this] { return hasEnough(); });
    throwIfStopped(stop_.get_token());
    if (failure_ && finished_ == failedRun_) {
        std::rethrow_exception(failure_);
    }
    wanted_ = records_.size();
    given_ = finished_;
    return std::span(records_).first(finished_);
}

void RunPool::work() {
    FlowEngine engine(experiment_, stop_.get_token(), queues_);
    Attribution attribution(experiment_, engine);
    for (std::size_t run = nextRun_++; run < records_.size() && !stop_.stop_requested(); run = nextRun_++) {
        std::exception_ptr failure;
        try {
            records_[run] = attribution.simulate(
                static_cast<int>(run), run == 0 && threads_ > 1 ? std::launch::async : std::launch::deferred,
                [&](const RunRecord& record) {
                    if (run == 0) {
                        onFirstRun_(engine, record);
                    }
                });
        } catch (...) {
            failure = std::current_exception();
        }
        const std::scoped_lock lock(mutex_);
        if (failure && run < failedRun_) {
            failedRun_ = run;
            failure_ = failure;
        }
        isFinished_[run] = !failure;
        while (finished_ < records_.size() && isFinished_[finished_]) {
            ++finished_;
        }
        if (hasEnough()) {
            changed_.notify_all();
        }
        if (failure_) {
            return;
        }
    }
}

} // namespace stallscope
