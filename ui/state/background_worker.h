#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

namespace stallscope::ui {

/// One thread that runs the newest task. Only the destructor waits for it.
class BackgroundWorker {
public:
    using Task = std::function<void(const std::stop_token&)>;

    BackgroundWorker();
    ~BackgroundWorker();

    /// Asks the running task to stop, and replaces any task that has not started.
    void replace(Task task);

private:
    void serve(const std::stop_token& shutdown);

    std::mutex mutex_;
    std::condition_variable_any wake_;
    Task waiting_;
    std::stop_source newestStop_;
    std::jthread thread_;
};

} // namespace stallscope::ui
