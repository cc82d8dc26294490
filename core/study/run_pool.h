#pragma once

#include "core/flow/flow_engine.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace stallscope {

/// Simulates an experiment's runs on several threads, in order of number. Destroying it stops them.
class RunPool {
public:
    /// Called for run 0, on the thread that simulated it and before that run counts as finished.
    using FirstRunHook = std::function<void(const FlowEngine&, const RunRecord&)>;

    /// It starts with one of its `threads`, as `threadsFor` counts them. The first run may use a second.
    RunPool(const Experiment& experiment, int threads, FirstRunHook onFirstRun, const std::stop_token& stop);
    ~RunPool();

    /// Starts the others, but for `spared`.
    void useThreads(std::size_t spared = 0);
    /// Returns early when all runs have finished, one has failed, or it is stopped.
    void waitForAll(std::chrono::steady_clock::time_point until);

    /// Waits until at least one more run has finished and `notBefore` has passed, or until all have finished.
    /// Gives the runs from 0 up to the first unfinished one. Throws Cancelled when stopped, and whatever the
    /// first failing run threw.
    std::span<const RunRecord> waitForMore(std::chrono::steady_clock::time_point notBefore);

private:
    void work();
    bool hasEnough() const { return finished_ >= std::min(wanted_, failedRun_); }

    const Experiment& experiment_;
    std::size_t threads_;
    FirstRunHook onFirstRun_;
    std::shared_ptr<QueueMemory> queues_ = std::make_shared<QueueMemory>();
    std::vector<RunRecord> records_;
    std::atomic<std::size_t> nextRun_ = 0;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::vector<bool> isFinished_;
    std::size_t finished_ = 0;
    std::size_t wanted_ = 1;
    std::size_t given_ = 0;
    std::size_t failedRun_;
    std::exception_ptr failure_;

    std::stop_source stop_;
    std::stop_callback<std::function<void()>> forwardStop_;
    std::vector<std::jthread> workers_;
};

} // namespace stallscope
