#include "ui/tabs/sweep/sweep_chart.h"

#include "ui/plot/chart_text.h"
#include "ui/plot/plot_labels.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

namespace stallscope::ui {

SweepChart::SweepChart(std::function<void(std::size_t)> choose)
    : Chart(tr("Sweep")), choose_(std::move(choose)) {
    setObjectName("sweepChart");
    setMinimumSize(320, 150);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setMouseTracking(true);
}

void SweepChart::showSweep(SweepView view) {
    if (!view_ || view_->sweep.plan.axes != view.sweep.plan.axes) {
        pointed_.reset();
    }
    view_ = std::move(view);
    message_.clear();
    isStale_ = false;
    update();
}

void SweepChart::showMessage(const QString& message) {
    view_.reset();
    pointed_.reset();
    message_ = message;
    isStale_ = false;
    setAccessibleDescription(message);
    update();
}

void SweepChart::setStale(bool stale) {
    if (std::exchange(isStale_, stale) != stale) {
        update();
    }
}

void SweepChart::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), currentTheme().canvas);
    if (view_) {
        SweepPicture(*view_, size()).paint(painter, isStale_ ? std::nullopt : pointed_);
    } else {
        paintLabels(painter, {.message = message_}, size());
    }
    if (isStale_) {
        paintStaleOverlay(painter, rect());
    }
}

void SweepChart::pointTo(std::optional<std::size_t> point) {
    if (std::exchange(pointed_, point) != point) {
        setAccessibleDescription(view_ && point ? describePoint(*view_, *point) : message_);
        update();
    }
}

void SweepChart::mouseMoveEvent(QMouseEvent* event) {
    pointTo(view_ ? SweepPicture(*view_, size()).pointAt(event->position()) : std::nullopt);
    setCursor(pointed_ ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void SweepChart::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
    if (event->button() == Qt::LeftButton && pointed_ && !isStale_) {
        choose_(*pointed_);
    } else {
        Chart::mousePressEvent(event);
    }
}

void SweepChart::keyPressEvent(QKeyEvent* event) {
    if (!view_) {
        Chart::keyPressEvent(event);
        return;
    }
    const std::size_t columns = view_->sweep.plan.columns();
    const std::size_t at = pointed_.value_or(view_->loaded.value_or(0));
    switch (event->key()) {
    case Qt::Key_Left:
        return pointTo(at % columns > 0 ? at - 1 : at);
    case Qt::Key_Right:
        return pointTo((at + 1) % columns > 0 ? at + 1 : at);
    case Qt::Key_Down:
        return pointTo(at >= columns ? at - columns : at);
    case Qt::Key_Up:
        return pointTo(at + columns < view_->sweep.points.size() ? at + columns : at);
    case Qt::Key_Return:
    case Qt::Key_Enter:
    case Qt::Key_Space:
        return pointed_ && !isStale_ ? choose_(at) : pointTo(at);
    default:
        Chart::keyPressEvent(event);
    }
}

bool SweepChart::event(QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::Leave || type == QEvent::FocusOut) {
        pointTo(std::nullopt);
    } else if (type == QEvent::FocusIn && view_ && !pointed_) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        if (reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason) {
            pointTo(view_->loaded.value_or(0));
        }
    } else if (type == QEvent::ToolTip && view_ && pointed_) {
        // The line in the chart may be too short for the reason that a point cannot run.
        QStringList lines{describePoint(*view_, *pointed_)};
        if (const std::optional<SweepPoint>& point = view_->sweep.points[*pointed_]) {
            lines << warningLines(point->warnings);
        }
        lines << tr("Click to load it.");
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainTooltip(lines.join('\n')),
                           this);
        return true;
    }
    return Chart::event(event);
}

} // namespace stallscope::ui
