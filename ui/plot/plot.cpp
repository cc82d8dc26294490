#include "ui/plot/plot.h"

#include "ui/plot/clipping.h"
#include "ui/plot/plot_labels.h"
#include "ui/plot/plot_scene.h"
#include "ui/theme/theme.h"

#include <QGraphicsView>
#include <QMouseEvent>
#include <QPainter>
#include <QVBoxLayout>

#include <algorithm>
#include <cmath>

namespace stallscope::ui {

class Plot::PlotView : public QGraphicsView {
public:
    PlotView() {
        setScene(&plot_);
        setFrameShape(NoFrame);
        setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        setFocusPolicy(Qt::NoFocus);
        setInteractive(false);
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setRenderHint(QPainter::Antialiasing);
        // Updates are asked for directly. Left to the scene, each would be painted twice.
        setViewportUpdateMode(NoViewportUpdate);
    }

    const PlotContent& content() const { return plot_.content(); }

    void setContent(PlotContent content) {
        plot_.setContent(std::move(content));
        redraw();
    }

    std::optional<double> timeCursor() const { return timeCursor_; }

    void setTimeCursor(std::optional<double> x) {
        if (std::exchange(timeCursor_, x) != x) {
            viewport()->update();
        }
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        if (!timeCursor_) {
            QGraphicsView::paintEvent(event);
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
        paintTimeCursor(painter, content(), size(), *timeCursor_);
    }

    void resizeEvent(QResizeEvent* event) override {
        plot_.layOut(size());
        QGraphicsView::resizeEvent(event);
    }

    /// The magnification changes with the font.
    void changeEvent(QEvent* event) override {
        QGraphicsView::changeEvent(event);
        if (event->type() == QEvent::FontChange) {
            plot_.layOut(size());
            redraw();
        }
    }

private:
    void redraw() {
        backdrop_ = {};
        viewport()->update();
    }

    PlotScene plot_;
    std::optional<double> timeCursor_;
    QPixmap backdrop_; ///< all but the time cursor
};

void annotate(PlotContent& content, std::span<const Annotation> annotations) {
    for (const Annotation& annotation : annotations) {
        if (!annotation.x || *annotation.x < content.x.low || *annotation.x > content.x.high) {
            continue;
        }
        QPointF top(*annotation.x, content.y.low);
        for (const Series& series : content.series) {
            for (qsizetype at = 1; at < series.points.size() && !series.isGhost; ++at) {
                const QLineF piece(series.points[at - 1], series.points[at]);
                const double reach =
                    series.style == Series::Style::Area ? 0.004 * (content.x.high - content.x.low) : 0;
                if (piece.dx() > 0 && piece.x1() - reach <= top.x() && top.x() <= piece.x2() + reach &&
                    series.style != Series::Style::ThinDashedLine) {
                    top.setY(std::max(
                        top.y(),
                        piece.pointAt(std::clamp((top.x() - piece.x1()) / piece.dx(), 0.0, 1.0)).y()));
                }
            }
        }
        content.callouts.insert(content.callouts.begin(), {top, annotation.text, currentTheme().text, true});
    }
}

Picture pictureOf(const PlotContent& content, QSize size, std::optional<double> timeCursor) {
    const auto paint = [content = clippedToAxes(content), size, timeCursor](QPainter& painter) {
        PlotScene scene;
        scene.setContent(content);
        scene.layOut(size);
        painter.setRenderHint(QPainter::Antialiasing);
        scene.render(&painter, scene.sceneRect(), scene.sceneRect());
        if (timeCursor) {
            paintTimeCursor(painter, content, size, *timeCursor);
        }
    };
    return {content.title, size, paint};
}

Plot::Plot(const QString& name) : Chart(name), view_(new PlotView) {
    setMinimumSize(200, 170);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(view_);
}

const PlotContent& Plot::content() const {
    return view_->content();
}

void Plot::setContent(PlotContent wanted) {
    if (wanted == content()) {
        return;
    }
    QStringList summary{wanted.message};
    for (const Marker& marker : wanted.markers) {
        summary << marker.name + ' ' + marker.figure;
    }
    setAccessibleDescription(summary.join(' ').trimmed());
    view_->setContent(std::move(wanted));
}

Picture Plot::picture() {
    Picture picture = pictureOf(content(), size(), timeCursor());
    if (picture.name.isEmpty()) {
        picture.name = accessibleName();
    }
    return picture;
}

void Plot::setTimeCursor(std::optional<double> x) {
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
    if (!onClick_ || event->button() != Qt::LeftButton || !area.contains(at) ||
        !content().message.isEmpty()) {
        Chart::mousePressEvent(event);
        return;
    }
    onClick_({std::lerp(content().x.low, content().x.high, (at.x() - area.left()) / area.width()),
              std::lerp(content().y.low, content().y.high, (area.bottom() - at.y()) / area.height())});
}

int Plot::roomForTicks(const QString& sample) const {
    const double each = QFontMetricsF(plotFont()).horizontalAdvance(sample) + 8;
    return std::clamp(static_cast<int>(plotArea(size()).width() / each), 3, 8);
}

} // namespace stallscope::ui
