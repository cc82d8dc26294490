#include "ui/tabs/packets/replay_charts.h"

#include "ui/state/packets/replay_text.h"
#include "ui/tabs/packets/replay_plots.h"

#include <QEvent>
#include <QHBoxLayout>

namespace stallscope::ui {

ReplayCharts::ReplayCharts(const Workspace& workspace)
    : replay_(workspace.replay), navigation_(workspace.navigation) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(0);
    // The first has the widest key.
    queue_ = addPlot(tr("Queue depth"), 16);
    events_ = addPlot(tr("Pauses or drops"), 10);
    rate_ = addPlot(tr("Sending rate"), 12);
    connect(&replay_, &Replay::checkChanged, this, &ReplayCharts::rechart);
    connect(&replay_, &Replay::subjectChanged, this, &ReplayCharts::rechart);
    connect(&navigation_, &Navigation::annotationsChanged, this, &ReplayCharts::rechart);
    connect(&replay_, &Replay::moved, this, &ReplayCharts::followCursor);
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
    const std::optional<View> alone = navigation_.alone();
    queue_->setHidden(alone == View::SendingRate);
    events_->setHidden(alone == View::SendingRate || alone == View::QueueDepth);
    rate_->setHidden(alone == View::QueueDepth);
    layout()->activate();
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
        for (const auto& [plot, draw] :
             {std::pair(queue_, &ReplayPlots::queue), std::pair(events_, &ReplayPlots::events),
              std::pair(rate_, &ReplayPlots::rate)}) {
            PlotContent content = (plots.*draw)(plot->roomForTicks(widestTick));
            annotate(content, navigation_.annotations());
            plot->setContent(std::move(content));
        }
    }
    for (Plot* plot : {queue_, events_, rate_}) {
        // A lesson's chart has no playhead.
        plot->setTimeCursor(navigation_.alone() ? std::nullopt
                                                : std::optional(plots.placeOf(replay_.frame())));
    }
}

} // namespace stallscope::ui
