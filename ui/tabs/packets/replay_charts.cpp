#include "ui/tabs/packets/replay_charts.h"

#include "ui/state/packets/replay_text.h"
#include "ui/tabs/packets/replay_plots.h"

#include <QEvent>
#include <QHBoxLayout>

namespace stallscope::ui {

ReplayCharts::ReplayCharts(const Replay& replay) : replay_(replay) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(0);
    // The first has the widest key.
    queue_ = addPlot(tr("Queue depth"), 16);
    events_ = addPlot(tr("Pauses or drops"), 10);
    rate_ = addPlot(tr("Sending rate"), 12);
    connect(&replay, &Replay::checkChanged, this, &ReplayCharts::rechart);
    connect(&replay, &Replay::subjectChanged, this, &ReplayCharts::rechart);
    connect(&replay, &Replay::moved, this, &ReplayCharts::followCursor);
}

bool ReplayCharts::event(QEvent* event) {
    const bool handled = QWidget::event(event);
    const QEvent::Type type = event->type();
    if (type == QEvent::Show || type == QEvent::Resize || type == QEvent::PaletteChange) {
        rechart();
    }
    return handled;
}

Plot* ReplayCharts::addPlot(const QString& name, int stretch) {
    auto* plot = new Plot(name);
    plot->setObjectName(name);
    static_cast<QHBoxLayout*>(layout())->addWidget(plot, stretch);
    return plot;
}

void ReplayCharts::rechart() {
    charted_.reset();
    followCursor();
}

void ReplayCharts::followCursor() {
    if (!isVisible() || replay_.frameCount() == 0) {
        return;
    }
    const FinishedCheck& check = *replay_.check();
    const Burst burst = check.summary.burstAround(replay_.cursor());
    const ReplayPlots plots(check, burst, replay_.port(), replay_.flow());
    if (std::exchange(charted_, burst) != burst) {
        const QString widestTick = formatFrameTime(check.recording(), check.recording().frames[burst.last]);
        queue_->setContent(plots.queue(queue_->roomForTicks(widestTick)));
        events_->setContent(plots.events(events_->roomForTicks(widestTick)));
        rate_->setContent(plots.rate(rate_->roomForTicks(widestTick)));
    }
    for (Plot* plot : {queue_, events_, rate_}) {
        plot->setTimeCursor(plots.placeOf(replay_.frame()));
    }
}

} // namespace stallscope::ui
