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
    /// For work that has something to show before it ends, from any thread. `stop` is the work's own.
    void post(const std::stop_token& stop, Change change);
    /// Changes that are on their way are dropped too.
    void cancel();
    bool isBusy() const { return isBusy_; }

signals:
    /// With the message of what the work threw. `ended` follows.
    void failed(const QString& cause);
    void ended();

private:
    bool isBusy_ = false;
    BackgroundWorker worker_; ///< last, so that it has stopped before the rest goes
};

} // namespace stallscope::ui
