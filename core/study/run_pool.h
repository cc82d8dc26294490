#pragma once

#include "core/flow/run_player.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace stallscope {

/// Plays an experiment's runs on several threads, in order of number. Destroying it stops them.
class RunPool {
public:
    /// Called for run 0, on the thread that played it and before that run counts as finished.
    using FirstRunHook = std::function<void(RunPlayer&, const RunRecord&)>;

    /// It starts with one thread, which has a core to itself for the first run.
    RunPool(const Experiment& experiment, FirstRunHook onFirstRun, const std::stop_token& stop);
    ~RunPool();

    /// 0 uses every core.
    void growTo(int threads);

    /// Waits until at least one more run has finished and `notBefore` has passed, or until all have finished.
    /// Gives the runs from 0 up to the first unfinished one. Throws Cancelled when stopped, and whatever the
    /// first failing run threw.
    std::span<const RunRecord> waitForMore(std::chrono::steady_clock::time_point notBefore);

private:
    void work();

    const Experiment& experiment_;
    FirstRunHook onFirstRun_;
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
