#pragma once

#include "ui/charts/axis.h"
#include "ui/charts/chart.h"

#include <QColor>
#include <QList>
#include <QPointF>

#include <functional>
#include <optional>
#include <vector>

namespace stallscope::ui {

struct Series {
    enum class Style { Area, Line, DashedLine, ThinLine, ThinDashedLine, Dots };

    Style style = Style::Line;
    QColor color;
    QString name; ///< in the key above the plot; empty to stay out of it
    QList<QPointF> points;

    bool operator==(const Series&) const = default;
};

/// A labelled place on the x axis. One outside the axis keeps its label and has no line.
struct Marker {
    double x = 0;
    QString name;
    QString figure; ///< follows the name where there is room
    QColor color;

    bool operator==(const Marker&) const = default;
};

/// All that a chart shows.
struct PlotContent {
    QString title;
    Axis x;
    Axis y;
    std::vector<Series> series;
    std::vector<Marker> markers;
    /// Shown in place of the plot, when words say it better.
    QString message;
    bool stale = false;

    bool operator==(const PlotContent&) const = default;
};

/// A chart. This is the only class that knows Qt Charts.
class Plot : public Chart {
public:
    explicit Plot(const QString& name);

    const PlotContent& content() const { return content_; }
    void setContent(PlotContent content);
    Picture picture() override;
    /// A line at a place on the x axis. Moving it costs little, as the rest is not drawn again.
    void setTimeCursor(double x);
    std::optional<double> timeCursor() const;
    /// How many labels as wide as `sample` fit along the x axis.
    int roomForTicks(const QString& sample) const;
    /// `action` gets the place of each left click inside the axes, in their units.
    void onClick(std::function<void(QPointF)> action);

protected:
    void mousePressEvent(QMouseEvent* event) override;

private:
    class View;

    PlotContent content_;
    View* view_;
    std::function<void(QPointF)> onClick_;
};

} // namespace stallscope::ui
