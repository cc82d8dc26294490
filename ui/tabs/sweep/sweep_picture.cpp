#include "ui/tabs/sweep/sweep_picture.h"

#include "core/base/format.h"
#include "core/review/setting_text.h"
#include "ui/plot/plot_labels.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QPainter>

#include <cmath>

namespace stallscope::ui {
namespace {

constexpr double sweepMargin = 8;
constexpr double widestSweepLabel = 150;

QString sweptName(const SweepPlan& plan, std::size_t axis) {
    const Setting& setting = plan.axes[axis].setting;
    const bool unitIsSwept = std::ranges::any_of(
        plan.axes, [](const SweepAxis& other) { return other.setting.path() == "loss.per"; });
    return toQString(setting.path() == "loss.rate" && !unitIsSwept
                         ? "Loss " + std::string(choiceOf("loss.per", plan.scenario.loss.per).label)
                         : labelOf(setting, plan.scenario));
}

/// A sweep has no line of markers over it, so its axes get that height too.
QSizeF withMarkerLine(QSizeF size) {
    return size + QSizeF(0, std::round(QFontMetricsF(plotFont()).height()));
}

double widestOf(const std::vector<Tick>& ticks) {
    double widest = 0;
    for (const Tick& tick : ticks) {
        widest = std::max(widest, QFontMetricsF(plotFont()).horizontalAdvance(tick.label));
    }
    return widest;
}

QString describeReading(const SweepFigure& figure, const SweepPoint& point,
                        const std::optional<SweepReading>& reading) {
    if (!point.problem.empty()) {
        return QObject::tr("cannot run. %1").arg(toQString(point.problem));
    }
    std::string text = reading ? figure.format(reading->value) : "no figure";
    if (reading && reading->interval &&
        figure.format(reading->interval->first) != figure.format(reading->interval->second)) {
        text += " (" + figure.format(reading->interval->first) + " to " +
                figure.format(reading->interval->second) + ")";
    }
    const std::optional<SweepReading>& failed = point.figures[sweepFigureIndex("failed_runs")];
    if (failed && failed->value > 0 && figure.key != "failed_runs") {
        text += "; " + formatProbability({failed->value}) + " of runs fail";
    }
    return toQString(text);
}

} // namespace

QString describePoint(const SweepView& view, std::size_t point) {
    const SweepPlan& plan = view.sweep.plan;
    QStringList values;
    for (const Value& value : plan.valuesAt(point)) {
        const std::size_t axis = values.size();
        values << sweptName(plan, axis) + ' ' +
                      toQString(describeValue(*plan.axes[axis].setting.parameter, value));
    }
    const std::optional<SweepPoint>& simulated = view.sweep.points[point];
    return values.join(", ") + ": " +
           (simulated
                ? describeReading(sweepFigures()[view.figure], *simulated, simulated->figures[view.figure])
                : QObject::tr("not yet simulated"));
}

SweepPicture::SweepPicture(const SweepView& view, QSizeF size)
    : view_(view), plan_(view.sweep.plan), size_(size), isMap_(view.style == SweepStyle::Map),
      columns_(plan_.axes.front()), rows_(plan_.axes.back()), figures_(view.sweep, view.figure, !isMap_) {
    const QFontMetricsF metrics(plotFont());
    const QRectF plain = plotArea(withMarkerLine(size));
    const auto lines = static_cast<int>(plain.height() / (metrics.height() + 2));
    frame_.y = isMap_ ? rows_.axis({}, std::min(lines, 10)) : figureAxis();
    double key = 0;
    if (isMap_) {
        key = 26 + widestOf(figureAxis().ticks);
    } else if (plan_.axes.size() > 1) {
        key = std::max(30 + widestOf(rows_.axis({}, maxSweepValues).ticks),
                       metrics.horizontalAdvance(sweptName(plan_, 1)) + 4);
    }
    frameSize_ = withMarkerLine(size);
    indent_ = {std::round(std::clamp(widestOf(frame_.y.ticks) + sweepMargin + 5 - plain.left(), 0.0,
                                     widestSweepLabel)),
               size.height() - frameSize_.height()};
    frameSize_.rwidth() -= indent_.x() + std::min(key, widestSweepLabel);
    area_ = plotArea(frameSize_).translated(indent_);
    const double each = widestOf(columns_.axis({}, 6).ticks) + 10;
    frame_.x = columns_.axis(sweptName(plan_, 0), std::clamp(static_cast<int>(area_.width() / each), 2, 10));
}

Axis SweepPicture::figureAxis() const {
    const auto lines =
        static_cast<int>(plotArea(withMarkerLine(size_)).height() / (QFontMetricsF(plotFont()).height() + 2));
    return figures_.axis(std::min(lines - 1, 6));
}

double SweepPicture::xAt(double place) const {
    return area_.left() + frame_.x.shareOf(place) * area_.width();
}

double SweepPicture::yAt(double place) const {
    return area_.bottom() - frame_.y.shareOf(place) * area_.height();
}

std::optional<SweepReading> SweepPicture::readingAt(std::size_t point) const {
    const std::optional<SweepPoint>& simulated = view_.sweep.points[point];
    return simulated ? simulated->figures[view_.figure] : std::nullopt;
}

bool SweepPicture::isFailing(std::size_t point) const {
    const std::optional<SweepPoint>& simulated = view_.sweep.points[point];
    return simulated &&
           simulated->figures[sweepFigureIndex("failed_runs")].value_or(SweepReading{}).value > 0;
}

QPointF SweepPicture::placeOf(std::size_t point) const {
    const double x = xAt(columns_.place(point % plan_.columns()));
    if (isMap_) {
        return {x, yAt(rows_.place(point / plan_.columns()))};
    }
    const std::optional<SweepReading> reading = readingAt(point);
    // Over a choice, the curves' dots stand side by side, as they often have one height.
    const std::size_t row = point / plan_.columns();
    const double aside = columns_.isContinuous()
                             ? 0
                             : 8 * (static_cast<double>(row) - static_cast<double>(plan_.rows() - 1) / 2);
    return {x + aside, reading ? yAt(figures_.share(reading->value)) : area_.top()};
}

std::optional<std::size_t> SweepPicture::pointAt(QPointF place) const {
    if (!area_.adjusted(0, isMap_ ? 0 : -6, 0, 0).contains(place)) {
        return std::nullopt;
    }
    const std::size_t column =
        columns_.nearest(std::lerp(frame_.x.low, frame_.x.high, (place.x() - area_.left()) / area_.width()));
    std::size_t nearest = column;
    for (std::size_t point = column; point < plan_.size(); point += plan_.columns()) {
        if (QLineF(placeOf(point), place).length() < QLineF(placeOf(nearest), place).length()) {
            nearest = point;
        }
    }
    return nearest;
}

std::optional<double> SweepPicture::contourLevel() const {
    const bool liesBetweenPoints = columns_.isContinuous() || rows_.isContinuous();
    return view_.contour || !liesBetweenPoints ? view_.contour : figures_.usualContour();
}

QString SweepPicture::caption() const {
    QStringList parts;
    if (isMap_) {
        parts << QObject::tr("Y axis: %1").arg(sweptName(plan_, 1));
        if (const std::optional<double> level = contourLevel()) {
            parts << QObject::tr("contour at %1").arg(toQString(sweepFigures()[view_.figure].format(*level)));
        }
    } else if (sweepFigures()[view_.figure].hasInterval) {
        parts << QObject::tr("Bars are 95% intervals");
    }
    if (sweepFigures()[view_.figure].key == "slowdown") {
        parts << QObject::tr("relative to each point on a non-blocking fabric");
    }
    bool fails = false;
    bool lacksFigure = false;
    for (std::size_t point = 0; point < plan_.size(); ++point) {
        fails = fails || (readingAt(point) && isFailing(point));
        lacksFigure = lacksFigure || (view_.sweep.points[point] && !readingAt(point));
    }
    if (fails) {
        parts << (isMap_ ? QObject::tr("hatched: runs fail") : QObject::tr("hollow: runs fail"));
    }
    if (lacksFigure) {
        parts << QObject::tr("× no result");
    }
    return parts.join(" · ");
}

void SweepPicture::paint(QPainter& painter, std::optional<std::size_t> pointed) const {
    const Theme& theme = currentTheme();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(indent_);
    paintGrid(painter, frame_, frameSize_);
    paintLabels(painter, frame_, frameSize_);
    painter.translate(-indent_);
    if (isMap_) {
        paintCells(painter);
        paintContour(painter);
        paintColorKey(painter);
    } else {
        for (std::size_t row = 0; row < plan_.rows(); ++row) {
            paintCurve(painter, row);
        }
        paintCurveKey(painter);
    }
    if (view_.loaded && (isMap_ || view_.sweep.points[*view_.loaded])) {
        paintMark(painter, *view_.loaded, theme.text);
    }
    if (pointed) {
        paintMark(painter, *pointed, theme.accent);
    }

    const QString title = toQString(sweepFigures()[view_.figure].label);
    painter.setFont(scaledFont(1, QFont::DemiBold));
    painter.setPen(theme.text);
    const QPointF start(sweepMargin, 6 + painter.fontMetrics().ascent());
    painter.drawText(start, title);
    const QPointF after = start + QPointF(painter.fontMetrics().horizontalAdvance(title) + 8, 0);
    painter.setFont(plotFont());
    painter.setPen(pointed ? theme.text : theme.mutedText);
    painter.drawText(after, QFontMetricsF(plotFont())
                                .elidedText(pointed ? describePoint(view_, *pointed) : caption(),
                                            Qt::ElideRight, size_.width() - after.x()));
}

void SweepPicture::paintCurveKey(QPainter& painter) const {
    if (plan_.axes.size() < 2) {
        return;
    }
    const QFontMetricsF metrics(plotFont());
    const double left = area_.right() + 12;
    const double pitch =
        std::min(metrics.height() + 2, (size_.height() - 10) / static_cast<double>(plan_.rows() + 1));
    const double top = std::min(area_.top(), size_.height() - pitch * static_cast<double>(plan_.rows() + 1));
    const auto write = [&](double x, std::size_t line, const QString& text) {
        painter.drawText(QPointF(x, top + pitch * static_cast<double>(line) + metrics.ascent()),
                         metrics.elidedText(text, Qt::ElideRight, size_.width() - x));
    };
    painter.setFont(plotFont());
    painter.setPen(currentTheme().mutedText);
    write(left, 0, sweptName(plan_, 1));
    for (std::size_t row = 0; row < plan_.rows(); ++row) {
        const double middle = top + pitch * static_cast<double>(row + 1) + metrics.height() / 2;
        painter.setPen(penOfCurve(row));
        painter.drawLine(QLineF(left, middle, left + 20, middle));
        painter.setPen(currentTheme().text);
        write(left + 25, row + 1,
              toQString(describeValue(*plan_.axes[1].setting.parameter, plan_.axes[1].values[row])));
    }
}

} // namespace stallscope::ui
