#include "ui/plot/plot_scene.h"

#include "ui/plot/chart_text.h"
#include "ui/plot/plot_labels.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <QAreaSeries>
#include <QChart>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QPainter>
#include <QScatterSeries>
#include <QValueAxis>

#include <algorithm>

namespace stallscope::ui {
namespace {

constexpr double dotSize = 13;
constexpr double ghostDotSize = 9;

} // namespace

PlotScene::PlotScene() : chart_(new QChart), x_(new QValueAxis), y_(new QValueAxis) {
    setItemIndexMethod(NoIndex);
    addItem(chart_);
    chart_->legend()->hide();
    chart_->setBackgroundVisible(false);
    // Even an empty title leaves its box in a PDF, which would follow the font of a presented window.
    chart_->setTitleFont(plotFont());
    chart_->setMargins({});
    chart_->layout()->setContentsMargins(0, 0, 0, 0);
    chart_->addAxis(x_, Qt::AlignBottom);
    chart_->addAxis(y_, Qt::AlignLeft);
    x_->setVisible(false);
    y_->setVisible(false);
}

void PlotScene::setContent(PlotContent content) {
    if (!std::ranges::equal(content.series, content_.series, {}, &Series::style, &Series::style)) {
        chart_->removeAllSeries();
        points_.clear();
        for (const Series& series : content.series) {
            addSeries(series.style);
        }
    }
    content_ = std::move(content);
    x_->setRange(content_.x.low, content_.x.high);
    y_->setRange(content_.y.low, content_.y.high);
    for (std::size_t index = 0; index < points_.size(); ++index) {
        restyle(index);
        points_[index]->replace(content_.series[index].points);
    }
}

void PlotScene::layOut(QSize size) {
    setSceneRect(QRect({}, size));
    chart_->resize(size);
    chart_->setPlotArea(plotArea(size));
    chart_->layout()->activate();
    for (std::size_t index = 0; index < points_.size(); ++index) {
        restyle(index);
    }
}

void PlotScene::drawBackground(QPainter* painter, const QRectF& /*exposed*/) {
    painter->fillRect(sceneRect(), currentTheme().canvas);
    paintGrid(*painter, content_, sceneRect().size());
}

void PlotScene::drawForeground(QPainter* painter, const QRectF& /*exposed*/) {
    paintLabels(*painter, content_, sceneRect().size());
    if (content_.stale) {
        paintStaleOverlay(*painter, sceneRect());
    }
}

void PlotScene::addSeries(Series::Style style) {
    QXYSeries* points = nullptr;
    if (style == Series::Style::Dots) {
        points = new QScatterSeries;
    } else {
        points = new QLineSeries;
    }
    QAbstractSeries* series = points;
    if (style == Series::Style::Area) {
        series = new QAreaSeries(static_cast<QLineSeries*>(points));
        points->setParent(series);
    }
    chart_->addSeries(series);
    series->attachAxis(x_);
    series->attachAxis(y_);
    points_.push_back(points);
}

void PlotScene::restyle(std::size_t index) {
    const Series& series = content_.series[index];
    if (series.style == Series::Style::Area) {
        auto* area = static_cast<QAreaSeries*>(points_[index]->parent());
        area->setPen(Qt::NoPen);
        area->setBrush(series.color);
    } else if (series.style == Series::Style::Dots) {
        points_[index]->setPen(QPen(currentTheme().canvas, 2));
        points_[index]->setBrush(series.color);
        static_cast<QScatterSeries*>(points_[index])
            ->setMarkerSize(magnified(series.isGhost ? ghostDotSize : dotSize));
    } else {
        points_[index]->setPen(penOf(series));
    }
}

} // namespace stallscope::ui
