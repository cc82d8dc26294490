#include "ui/fabric/load_legend.h"

#include "ui/fabric/scene.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QPainter>

namespace stallscope::ui {
namespace {

constexpr int barHeight = 9;
constexpr auto title = "Offered load";

} // namespace

LoadLegend::LoadLegend() {
    setFont(captionFont());
    setFixedSize(fontMetrics().horizontalAdvance(title) + 5 * fontMetrics().horizontalAdvance("≥400% "),
                 barHeight + fontMetrics().height() + 6);
    setAccessibleName(tr("Legend of offered load"));
    setToolTip(plainTooltip(tr("What senders would put on a link if nothing held them back, over its rate, "
                               "in the first run. At 100% a link is busy. Above that, flows collide on it "
                               "and each slows down. A line that stands for many cables shows the worst.")));
}

void LoadLegend::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = currentTheme();
    const double highest = theme.loadScale.back().load;
    const int left = fontMetrics().horizontalAdvance(title) + 16;
    const QRectF bar(left, 4, width() - left - fontMetrics().horizontalAdvance("≥400%") / 2.0, barHeight);
    QLinearGradient gradient(bar.topLeft(), bar.topRight());
    for (const Theme::LoadStop& stop : theme.loadScale) {
        gradient.setColorAt(stop.load / highest, stop.color);
    }
    QPainter painter(this);
    painter.fillRect(bar, gradient);
    painter.setPen(theme.mutedText);
    painter.drawText(0, barHeight + 4, title);
    for (int load = 0; load <= highest; ++load) {
        const QString percent = QString("%1%2%").arg(load < highest ? "" : "≥").arg(load * 100);
        const QRectF place(bar.left() + bar.width() * load / highest - 40, bar.bottom() + 1, 80,
                           fontMetrics().height());
        painter.drawText(place, Qt::AlignCenter, load == 0 ? tr("idle") : percent);
    }
}

} // namespace stallscope::ui
