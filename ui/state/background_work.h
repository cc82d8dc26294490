#pragma once

#include "ui/state/background_worker.h"

#include <QObject>

namespace stallscope::ui {

/// Runs work in the background, and then the change that it returns on this thread, unless newer work has
/// begun.
class BackgroundWork : public QObject {
    Q_OBJECT

public:
    using Change = std::function<void()>;

    void start(std::function<Change(const std::stop_token&)> work);
    void cancel();
    bool isBusy() const { return isBusy_; }

signals:
    /// With the message of what the work threw. `ended` follows.
    void failed(const QString& cause);
    void ended();

private:
    bool isBusy_ = false;
    std::uint64_t newest_ = 0;
    BackgroundWorker worker_; ///< last, so that it has stopped before the rest goes
};

} // namespace stallscope::ui
