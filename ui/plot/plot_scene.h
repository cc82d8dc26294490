#pragma once

#include "ui/plot/plot.h"

#include <QGraphicsScene>

class QChart;
class QValueAxis;
class QXYSeries;

namespace stallscope::ui {

/// Draws a plot, on screen and in exports alike. It is the only user of Qt Charts, which scales and draws the
/// series. Text is drawn around them, because Qt Charts lays its labels out as rich text on every change,
/// which is slow, and cuts them short in a narrow chart.
class PlotScene : public QGraphicsScene {
public:
    PlotScene();

    const PlotContent& content() const { return content_; }
    void setContent(PlotContent content);
    /// Also takes up the present magnification.
    void layOut(QSize size);

protected:
    void drawBackground(QPainter* painter, const QRectF& exposed) override;
    void drawForeground(QPainter* painter, const QRectF& exposed) override;

private:
    void addSeries(Series::Style style);
    void restyle(std::size_t index);

    PlotContent content_;
    QChart* chart_;
    QValueAxis* x_;
    QValueAxis* y_;
    std::vector<QXYSeries*> points_; ///< by series
};

} // namespace stallscope::ui
