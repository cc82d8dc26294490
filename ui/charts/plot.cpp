#include "ui/charts/plot.h"

#include "ui/charts/plot_labels.h"
#include "ui/charts/plot_picture.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <QAreaSeries>
#include <QChart>
#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QMouseEvent>
#include <QScatterSeries>
#include <QVBoxLayout>
#include <QValueAxis>

#include <algorithm>
#include <cmath>

namespace stallscope::ui {

/// Qt Charts scales, clips and draws the series. Text is drawn around it, because its own labels are
/// laid out as rich text on every change, which is slow, and are cut short in a narrow chart.
class Plot::View : public QChartView {
public:
    explicit View(const PlotContent& content) : content_(content) {
        setFrameShape(NoFrame);
        setFocusPolicy(Qt::NoFocus);
        setInteractive(false);
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setRenderHint(QPainter::Antialiasing);
        // Updates are asked for directly. Left to the scene, each would be painted twice.
        setViewportUpdateMode(NoViewportUpdate);
        scene()->setItemIndexMethod(QGraphicsScene::NoIndex);
        chart()->legend()->hide();
        chart()->setBackgroundVisible(false);
        chart()->setMargins({});
        chart()->layout()->setContentsMargins(0, 0, 0, 0);
        chart()->addAxis(x_, Qt::AlignBottom);
        chart()->addAxis(y_, Qt::AlignLeft);
        x_->setVisible(false);
        y_->setVisible(false);
    }

    void follow(const PlotContent& before) {
        if (!std::ranges::equal(before.series, content_.series, {}, &Series::style, &Series::style)) {
            chart()->removeAllSeries();
            points_.clear();
            for (const Series& series : content_.series) {
                addSeries(series.style);
            }
        }
        x_->setRange(content_.x.low, content_.x.high);
        y_->setRange(content_.y.low, content_.y.high);
        for (std::size_t index = 0; index < content_.series.size(); ++index) {
            restyle(index);
            points_[index]->replace(content_.series[index].points);
        }
        backdrop_ = {};
        viewport()->update();
    }

    std::optional<double> timeCursor() const { return timeCursor_; }

    void setTimeCursor(double x) {
        if (std::exchange(timeCursor_, x) != x) {
            viewport()->update();
        }
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        if (!timeCursor_) {
            QChartView::paintEvent(event);
            return;
        }
        if (const QSize pixels = size() * devicePixelRatio(); backdrop_.size() != pixels) {
            backdrop_ = QPixmap(pixels);
            backdrop_.setDevicePixelRatio(devicePixelRatio());
            QPainter painter(&backdrop_);
            painter.setRenderHints(renderHints());
            render(&painter, rect(), rect());
        }
        QPainter painter(viewport());
        painter.drawPixmap(0, 0, backdrop_);
        paintTimeCursor(painter, content_, size(), *timeCursor_);
    }

    void resizeEvent(QResizeEvent* event) override {
        QChartView::resizeEvent(event);
        chart()->setPlotArea(plotArea(size()));
        chart()->layout()->activate();
    }

    /// The magnification changes with the font.
    void changeEvent(QEvent* event) override {
        QChartView::changeEvent(event);
        if (event->type() == QEvent::FontChange && points_.size() == content_.series.size()) {
            chart()->setPlotArea(plotArea(size()));
            follow(content_);
        }
    }

    void drawBackground(QPainter* painter, const QRectF& /*exposed*/) override {
        painter->fillRect(rect(), currentTheme().canvas);
        paintGrid(*painter, content_, size());
    }

    void drawForeground(QPainter* painter, const QRectF& /*exposed*/) override {
        paintForeground(*painter, content_, size());
    }

private:
    void addSeries(Series::Style style) {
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
        chart()->addSeries(series);
        series->attachAxis(x_);
        series->attachAxis(y_);
        points_.push_back(points);
    }

    void restyle(std::size_t index) {
        const Series& series = content_.series[index];
        if (series.style == Series::Style::Area) {
            auto* area = static_cast<QAreaSeries*>(points_[index]->parent());
            area->setPen(Qt::NoPen);
            area->setBrush(series.color);
        } else if (series.style == Series::Style::Dots) {
            points_[index]->setPen(QPen(currentTheme().canvas, 2));
            points_[index]->setBrush(series.color);
            static_cast<QScatterSeries*>(points_[index])->setMarkerSize(magnified(dotSize));
        } else {
            points_[index]->setPen(penOf(series));
        }
    }

    const PlotContent& content_;
    QValueAxis* x_ = new QValueAxis;
    QValueAxis* y_ = new QValueAxis;
    std::vector<QXYSeries*> points_; ///< by series
    std::optional<double> timeCursor_;
    QPixmap backdrop_; ///< all but the time cursor
};

Plot::Plot(const QString& name) : Chart(name), view_(new View(content_)) {
    setMinimumSize(200, 170);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(view_);
}

void Plot::setContent(PlotContent content) {
    if (content == content_) {
        return;
    }
    view_->follow(std::exchange(content_, std::move(content)));
    QStringList summary{content_.message};
    for (const Marker& marker : content_.markers) {
        summary << marker.name + ' ' + marker.figure;
    }
    setAccessibleDescription(summary.join(' ').trimmed());
}

Picture Plot::picture() {
    Picture picture = pictureOf(content_, size(), timeCursor());
    if (picture.name.isEmpty()) {
        picture.name = accessibleName();
    }
    return picture;
}

void Plot::setTimeCursor(double x) {
    view_->setTimeCursor(x);
}

std::optional<double> Plot::timeCursor() const {
    return view_->timeCursor();
}

void Plot::onClick(std::function<void(QPointF)> action) {
    onClick_ = std::move(action);
    setCursor(Qt::PointingHandCursor);
}

void Plot::mousePressEvent(QMouseEvent* event) {
    const QRectF area = plotArea(size());
    const QPointF at = event->position();
    if (!onClick_ || event->button() != Qt::LeftButton || !area.contains(at) || !content_.message.isEmpty()) {
        Chart::mousePressEvent(event);
        return;
    }
    onClick_({std::lerp(content_.x.low, content_.x.high, (at.x() - area.left()) / area.width()),
              std::lerp(content_.y.low, content_.y.high, (area.bottom() - at.y()) / area.height())});
}

int Plot::roomForTicks(const QString& sample) const {
    const double each = QFontMetricsF(plotFont()).horizontalAdvance(sample) + 8;
    return std::clamp(static_cast<int>(plotArea(size()).width() / each), 3, 8);
}

} // namespace stallscope::ui
