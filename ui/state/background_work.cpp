#include "ui/state/background_work.h"

#include "core/base/cancellation.h"

namespace stallscope::ui {

void BackgroundWork::start(std::function<Change(const std::stop_token&)> work) {
    isBusy_ = true;
    worker_.replace([this, task = ++newest_, run = std::move(work)](const std::stop_token& stop) {
        Change change;
        try {
            change = run(stop);
        } catch (const Cancelled&) {
            return;
        } catch (const std::exception& error) {
            change = [this, cause = QString::fromUtf8(error.what())] { emit failed(cause); };
        }
        const auto deliver = [this, task, change] {
            if (task == newest_) {
                isBusy_ = false;
                change();
                emit ended();
            }
        };
        QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
    });
}

void BackgroundWork::cancel() {
    ++newest_;
    isBusy_ = false;
    worker_.replace({});
}

} // namespace stallscope::ui
