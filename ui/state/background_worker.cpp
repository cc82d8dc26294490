#include "ui/state/background_worker.h"

#include <utility>

namespace stallscope::ui {

BackgroundWorker::BackgroundWorker()
    : thread_([this](const std::stop_token& shutdown) { serve(shutdown); }) {}

BackgroundWorker::~BackgroundWorker() {
    replace({});
}

void BackgroundWorker::replace(Task task) {
    {
        const std::lock_guard lock(mutex_);
        newestStop_.request_stop();
        newestStop_ = {};
        waiting_ = std::move(task);
    }
    wake_.notify_one();
}

void BackgroundWorker::serve(const std::stop_token& shutdown) {
    while (true) {
        std::unique_lock lock(mutex_);
        if (!wake_.wait(lock, shutdown, [this] { return waiting_ != nullptr; })) {
            return;
        }
        const Task task = std::exchange(waiting_, {});
        const std::stop_token stop = newestStop_.get_token();
        lock.unlock();
        task(stop);
    }
}

} // namespace stallscope::ui
