#include "ui/tabs/sweep/budget_bars.h"

#include "ui/plot/plot_labels.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <cmath>

namespace stallscope::ui {
namespace {

constexpr double barsMargin = 8;

/// Unset for a search that is not finished, or that found no one rate.
std::optional<double> boundedRateOf(const BudgetBar& bar) {
    return bar.loss && bar.loss->rate && bar.loss->bound != BudgetBound::Nothing
               ? std::optional(bar.loss->rate->value)
               : std::nullopt;
}

QString figureOfBar(const BudgetBar& bar) {
    return bar.loss ? toQString(bar.loss->rateText() + " " + bar.loss->errorText()).trimmed() : "…";
}

} // namespace

BudgetBars::BudgetBars(const QString& name, std::function<void(const TolerableLoss&)> choose)
    : Chart(name), choose_(std::move(choose)) {
    setObjectName(name);
    setFont(plotFont());
    setMinimumSize(190, 130);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setMouseTracking(true);
}

void BudgetBars::setBars(const QString& title, std::vector<BudgetBar> bars, bool stale) {
    title_ = title;
    bars_ = std::move(bars);
    isStale_ = stale;
    QStringList summary;
    for (const BudgetBar& bar : bars_) {
        summary << bar.label + ' ' + figureOfBar(bar);
    }
    setAccessibleDescription(summary.join(", "));
    update();
}

QRectF BudgetBars::rowOf(std::size_t bar) const {
    const double line = fontMetrics().height();
    const double top = line + 10;
    const double pitch = std::min((height() - top - line - 6) / static_cast<double>(bars_.size()), 3 * line);
    return {barsMargin, top + pitch * static_cast<double>(bar), width() - 3 * barsMargin, pitch};
}

std::pair<int, int> BudgetBars::decades() const {
    double least = 1;
    double most = 0;
    for (const BudgetBar& bar : bars_) {
        least = std::min(least, boundedRateOf(bar).value_or(1));
        most = std::max(most, boundedRateOf(bar).value_or(0));
    }
    return {static_cast<int>(std::floor(std::log10(least) - 0.3)),
            most > 0 ? static_cast<int>(std::ceil(std::log10(most))) : 0};
}

double BudgetBars::xOfRate(double rate) const {
    const auto [low, high] = decades();
    return std::lerp(rowOf(0).left(), rowOf(0).right(),
                     std::clamp((std::log10(rate) - low) / (high - low), 0.0, 1.0));
}

void BudgetBars::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), currentTheme().canvas);
    painter.setOpacity(isStale_ ? staleOpacity : 1);
    painter.setFont(scaledFont(1, QFont::DemiBold));
    painter.setPen(currentTheme().text);
    painter.drawText(QPointF(barsMargin, 4 + painter.fontMetrics().ascent()), title_);
    for (std::size_t index = 0; index < bars_.size(); ++index) {
        paintBar(painter, index);
    }
    if (std::ranges::any_of(bars_, [](const BudgetBar& bar) { return boundedRateOf(bar).has_value(); })) {
        paintAxis(painter);
    }
}

void BudgetBars::paintAxis(QPainter& painter) const {
    const QRectF below = rowOf(bars_.size());
    const auto [low, high] = decades();
    const int step = divideRoundingUp((high - low) * (fontMetrics().horizontalAdvance("1e-15") * 7 / 4),
                                      static_cast<int>(below.width()));
    painter.setFont(font());
    painter.setPen(currentTheme().mutedText);
    painter.fillRect(QRectF(below.left(), std::round(below.top()), below.width(), 1),
                     currentTheme().mutedText);
    for (int exponent = high; exponent >= low; exponent -= step) {
        const double x = xOfRate(std::pow(10, exponent));
        const QString label = exponent == 0 ? "1" : QString("1e%1").arg(exponent);
        const double span = fontMetrics().horizontalAdvance(label);
        painter.fillRect(QRectF(std::round(x), below.top(), 1, 4), currentTheme().mutedText);
        painter.drawText(QPointF(std::clamp(x - span / 2, below.left(), below.right() - span),
                                 below.top() + 4 + fontMetrics().ascent()),
                         label);
    }
}

void BudgetBars::paintBar(QPainter& painter, std::size_t index) const {
    const Theme& theme = currentTheme();
    const BudgetBar& bar = bars_[index];
    const QRectF row = rowOf(index);
    if (pointed_ == index) {
        painter.fillRect(row.adjusted(-4, 0, 4, 0), blend(theme.canvas, theme.accent, 0.14));
    }
    const double line = fontMetrics().height();
    const QRectF track(row.left(), row.top() + line + 2, row.width(),
                       std::clamp(row.height() - line - 7, 3.0, 12.0));
    painter.fillRect(track, theme.groupBackground);
    if (bar.loss && bar.loss->rate) {
        painter.fillRect(QRectF(track.topLeft(), QPointF(xOfRate(bar.loss->rate->value), track.bottom())),
                         blend(theme.canvas, theme.accent, bar.isOwn ? 1 : 0.5));
    }
    painter.setFont(scaledFont(0.95, bar.isOwn ? QFont::DemiBold : QFont::Normal));
    const QRectF words(row.left(), row.top(), row.width(), line + 2);
    const bool failuresBind = bar.loss && bar.loss->bound == BudgetBound::FailedRuns;
    painter.setPen(theme.text);
    painter.drawText(words, Qt::AlignLeft | Qt::AlignVCenter,
                     bar.label + (failuresBind ? tr(", or it fails") : ""));
    painter.drawText(words, Qt::AlignRight | Qt::AlignVCenter, figureOfBar(bar));
}

void BudgetBars::pointTo(std::optional<std::size_t> bar) {
    pointed_ = bar;
    const QString note = bar && bars_[*bar].loss ? toQString(bars_[*bar].loss->note) : QString();
    const QString tip = (note + (canChoose() ? tr(" Click to load this rate.") : "")).trimmed();
    setToolTip(tip.isEmpty() ? tip : plainTooltip(tip));
    update();
}

bool BudgetBars::canChoose() const {
    return pointed_ && !isStale_ && boundedRateOf(bars_[*pointed_]);
}

void BudgetBars::mouseMoveEvent(QMouseEvent* event) {
    std::optional<std::size_t> under;
    for (std::size_t bar = 0; bar < bars_.size(); ++bar) {
        under = rowOf(bar).contains(event->position()) ? bar : under;
    }
    pointTo(under);
    setCursor(canChoose() ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void BudgetBars::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
    if (event->button() == Qt::LeftButton && canChoose()) {
        choosePointed();
    } else {
        Chart::mousePressEvent(event);
    }
}

void BudgetBars::choosePointed() {
    // A copy, since choosing brings new bars.
    if (const std::optional<TolerableLoss> loss = bars_[pointed_.value_or(0)].loss) {
        choose_(*loss);
    }
}

void BudgetBars::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const std::size_t count = bars_.size();
    if ((key == Qt::Key_Up || key == Qt::Key_Down) && count > 0) {
        pointTo(pointed_ ? (*pointed_ + (key == Qt::Key_Down ? 1 : count - 1)) % count : 0);
    } else if ((key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) && canChoose()) {
        choosePointed();
    } else {
        Chart::keyPressEvent(event);
    }
}

bool BudgetBars::event(QEvent* event) {
    if (event->type() == QEvent::Leave || event->type() == QEvent::FocusOut) {
        pointTo(std::nullopt);
    } else if (event->type() == QEvent::FocusIn && !pointed_ && !bars_.empty()) {
        pointTo(0);
    }
    return Chart::event(event);
}

} // namespace stallscope::ui
