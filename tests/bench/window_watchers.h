#pragma once

#include "tests/ui/window_driver.h"

#include <QAbstractScrollArea>
#include <QElapsedTimer>

namespace stallscope::ui {

/// Follows the painting of the JCT chart, which changes with every estimate. The others are painted with it.
class ChartWatcher : public QObject {
public:
    explicit ChartWatcher(const WindowDriver& ui) : workspace_(ui.workspace) {
        ui.find("JCT").findChild<QAbstractScrollArea*>()->viewport()->installEventFilter(this);
        connect(&workspace_.runner, &StudyRunner::changed, this,
                [this] { announced_ = workspace_.runner.result(); });
    }

    bool showsCurrentScenario() const {
        return painted_ && painted_->scenario == workspace_.document.scenario();
    }
    const Result& painted() const { return *painted_; }
    /// Frames that showed another scenario than the frame before.
    int newFrames() const { return newFrames_; }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Paint && announced_) {
            newFrames_ += !painted_ || painted_->scenario != announced_->scenario ? 1 : 0;
            painted_ = announced_;
        }
        return false;
    }

private:
    const Workspace& workspace_;
    std::shared_ptr<const Result> announced_;
    std::shared_ptr<const Result> painted_;
    int newFrames_ = 0;
};

/// The longest time for which the UI thread left a timer of 1 ms waiting.
class BlockWatcher {
public:
    BlockWatcher() {
        QObject::connect(&timer_, &QTimer::timeout,
                         [this] { longest_ = std::max(longest_, sinceTick_.restart()); });
        timer_.setTimerType(Qt::PreciseTimer);
        timer_.start(1);
        sinceTick_.start();
    }

    Seconds longest() const { return Milliseconds{longest_}; }

private:
    QTimer timer_;
    QElapsedTimer sinceTick_;
    qint64 longest_ = 0;
};

} // namespace stallscope::ui
