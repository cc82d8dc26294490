#include "ui/fabric/load_legend.h"

#include "ui/fabric/model/link_signs.h"
#include "ui/fabric/model/replay_frame.h"
#include "ui/state/packets/replay_text.h"
#include "ui/state/qt_text.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <QPainter>

namespace stallscope::ui {
namespace {

int barHeight() {
    return qRound(magnified(9));
}

int signRoom() {
    return qRound(magnified(20));
}

} // namespace

LoadLegend::LoadLegend(const Replay& replay) : replay_(replay) {
    setObjectName("legend");
    setFont(captionFont());
    connect(&replay, &Replay::checkChanged, this, &LoadLegend::refresh);
    refresh();
}

void LoadLegend::refresh() {
    const bool replays = replay_.frameCount() > 0;
    const auto highest = static_cast<int>(currentTheme().loadScale.back().load);
    title_ = replays ? tr("Queue depth") : tr("Offered load");
    ticks_ = {tr("idle")};
    int tickWidth = 0;
    for (int load = 1; load <= highest; ++load) {
        ticks_ << (replays ? formatDepth(DepthScale(replay_.check()->summary.deepestQueue).depthAt(load))
                           : QString("%1%2%").arg(load < highest ? "" : "≥").arg(load * 100));
        tickWidth = std::max(tickWidth, fontMetrics().horizontalAdvance(ticks_.back() + "  "));
    }
    setFixedSize(signsWidth() + fontMetrics().horizontalAdvance(title_) + (highest + 1) * tickWidth,
                 std::max(barHeight() + fontMetrics().height() + 6, 2 * fontMetrics().height()));
    setAccessibleName(tr("Legend of %1").arg(title_.toLower()));
    const QString meaning =
        replays
            ? tr("The deepest queue at either end of a link in this frame. A blue link is sending, with "
                 "no more than a few packets waiting.")
            : tr("What senders would put on a link if nothing held them back, divided by its rate, in the "
                 "first run. At 100% a link is busy. Above that, flows collide on it and each slows down.");
    setToolTip(plainTooltip(meaning + tr(" A line that stands for many cables shows the worst.")));
    update();
}

int LoadLegend::signsWidth() const {
    return replay_.frameCount() > 0
               ? 2 * signRoom() + fontMetrics().horizontalAdvance(tr("paused  replay")) + 18
               : 0;
}

void LoadLegend::paintSigns(QPainter& painter) const {
    Scene key;
    const double line = fontMetrics().height();
    const auto add = [&](double x, double y, LinkSigns sign, const QString& name) {
        const QPointF start(x + signRoom() / 2.0, y + line / 2);
        addSigns(key.shapes, {start, start + QPointF(1, 0)}, 0, sign);
        key.captions.push_back({{x + signRoom(), y, 1, line}, name, currentTheme().mutedText, Qt::AlignLeft});
    };
    add(0, 0, {.paused = true}, tr("paused"));
    add(signRoom() + fontMetrics().horizontalAdvance(tr("paused  ")), 0, {.drops = true}, tr("drop"));
    add(0, line, {.marks = true}, tr("ECN"));
    add(signRoom() + fontMetrics().horizontalAdvance(tr("paused  ")), line, {.replays = true}, tr("replay"));
    paintShapes(painter, key);
    paintCaptions(painter, key);
}

void LoadLegend::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = currentTheme();
    const double highest = theme.loadScale.back().load;
    const int left = signsWidth() + fontMetrics().horizontalAdvance(title_) + 16;
    const QRectF bar(left, magnified(4),
                     width() - left - fontMetrics().horizontalAdvance(ticks_.back()) / 2.0 - 1, barHeight());
    QLinearGradient gradient(bar.topLeft(), bar.topRight());
    for (const Theme::LoadStop& stop : theme.loadScale) {
        gradient.setColorAt(stop.load / highest, stop.color);
    }
    QPainter painter(this);
    painter.fillRect(bar, gradient);
    painter.setPen(theme.mutedText);
    painter.drawText(signsWidth(), qRound(bar.bottom()), title_);
    for (int load = 0; load < ticks_.size(); ++load) {
        const QRectF place(bar.left() + bar.width() * load / highest - 80, bar.bottom() + 1, 160,
                           fontMetrics().height());
        painter.drawText(place, Qt::AlignCenter, ticks_[load]);
    }
    if (signsWidth() > 0) {
        paintSigns(painter);
    }
}

} // namespace stallscope::ui
