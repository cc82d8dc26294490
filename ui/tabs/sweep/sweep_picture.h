#pragma once

#include "ui/plot/plot.h"
#include "ui/tabs/sweep/sweep_scales.h"

#include <QPen>

namespace stallscope::ui {

enum class SweepStyle { Curves, Map };

/// More curves than this cannot be told apart.
constexpr std::size_t maxSweepCurves = 8;

/// What a sweep's chart shows.
struct SweepView {
    Sweep sweep;
    SweepStyle style = SweepStyle::Curves;
    /// In `sweepFigures`.
    std::size_t figure = 0;
    /// Unset for the usual one.
    std::optional<double> contour;
    /// The point that the open scenario is at.
    std::optional<std::size_t> loaded;
};

/// "GPUs 256, Loss rate 0.1%: 48% (46% to 50%)"
QString describePoint(const SweepView& view, std::size_t point);

/// A view laid out in a size. The view must outlive it.
class SweepPicture {
public:
    SweepPicture(const SweepView& view, QSizeF size);

    /// `pointed` gets a mark, and its figures in words.
    void paint(QPainter& painter, std::optional<std::size_t> pointed) const;
    QPointF placeOf(std::size_t point) const;
    /// The nearest. Unset outside the axes.
    std::optional<std::size_t> pointAt(QPointF place) const;

private:
    double xAt(double place) const;
    double yAt(double place) const;
    std::optional<SweepReading> readingAt(std::size_t point) const;
    bool isFailing(std::size_t point) const;
    QRectF cellOf(std::size_t point) const;
    std::optional<double> contourLevel() const;
    Axis figureAxis() const;
    QString caption() const;
    static QPen penOfCurve(std::size_t row);

    void paintCurve(QPainter& painter, std::size_t row) const;
    void paintCurveKey(QPainter& painter) const;
    void paintCells(QPainter& painter) const;
    void paintContour(QPainter& painter) const;
    void paintColorKey(QPainter& painter) const;
    void paintMark(QPainter& painter, std::size_t point, const QColor& color) const;

    const SweepView& view_;
    const SweepPlan& plan_;
    QSizeF size_;
    bool isMap_;
    ValueScale columns_;
    ValueScale rows_;
    FigureScale figures_;
    PlotContent frame_;
    /// The axes are those of any plot, shifted and resized to suit long labels, the key and a low pane.
    QPointF indent_;
    QSizeF frameSize_;
    QRectF area_;
};

} // namespace stallscope::ui
