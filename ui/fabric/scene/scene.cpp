#include "ui/fabric/scene/scene.h"

#include "ui/plot/clipping.h"
#include "ui/theme/theme.h"

#include <QPainter>

#include <algorithm>

namespace stallscope::ui {
namespace {

constexpr double pointerReach = 4;

QRectF areaOf(const Shape& box) {
    const QPointF half(0, box.thickness / 2);
    return QRectF(box.axis.p1() - half, box.axis.p2() + half).normalized();
}

double distanceTo(const QLineF& line, QPointF point) {
    const QPointF along = line.p2() - line.p1();
    const double squaredLength = std::max(QPointF::dotProduct(along, along), 1e-9);
    const double share = std::clamp(QPointF::dotProduct(point - line.p1(), along) / squaredLength, 0.0, 1.0);
    return QLineF(line.pointAt(share), point).length();
}

} // namespace

Shape Shape::box(const QRectF& area, double cornerRadius, const QColor& fill) {
    const double middle = area.center().y();
    return {{area.left(), middle, area.right(), middle},
            area.height(),
            std::min({cornerRadius, area.width() / 2, area.height() / 2}),
            fill};
}

Shape Shape::disc(QPointF centre, double radius, const QColor& fill) {
    return box({centre - QPointF(radius, radius), QSizeF(2 * radius, 2 * radius)}, radius, fill);
}

const Target* Scene::targetAt(QPointF point) const {
    const Target* nearest = nullptr;
    double reach = pointerReach;
    for (const Target& target : targets) {
        if (target.kind == Target::Kind::Vertex) {
            if (areaOf(target.outline).adjusted(-1, -1, 1, 1).contains(point)) {
                return &target;
            }
            continue;
        }
        // Hot links are thicker, and so easier to pick out of a crowd.
        const double distance = distanceTo(target.outline.axis, point) - target.outline.thickness;
        if (distance <= reach) {
            reach = distance;
            nearest = &target;
        }
    }
    return nearest;
}

void Scene::dim(std::size_t firstShape) {
    for (Shape& shape : std::span(shapes).subspan(firstShape)) {
        shape.color = blend(background, shape.color, staleOpacity);
    }
    for (Caption& caption : captions) {
        caption.color = blend(background, caption.color, staleOpacity);
    }
}

void Scene::clipTo(const QRectF& area) {
    std::vector<Shape> inside;
    for (const Shape& shape : shapes) {
        if (shape.axis.dy() != 0) {
            if (const std::optional<QLineF> part = clippedLine(shape.axis, area)) {
                inside.push_back({*part, shape.thickness, shape.radius, shape.color});
            }
        } else if (const QRectF part = areaOf(shape) & area; !part.isEmpty()) {
            inside.push_back(Shape::box(part, shape.radius, shape.color));
        }
    }
    shapes = std::move(inside);
    stillShapes = 0;
    std::erase_if(captions, [&](const Caption& caption) {
        const QFontMetricsF metrics(captionFont(caption.strong));
        return !area.contains(
            metrics.boundingRect(caption.area, static_cast<int>(caption.alignment), caption.text).center());
    });
}

QColor inkOn(const QColor& fill) {
    return qGray(fill.rgb()) > 135 ? QColor(0x10141a) : QColor(Qt::white);
}

QFont captionFont(bool strong) {
    return strong ? scaledFont(1, QFont::DemiBold) : scaledFont(0.9);
}

void paintShapes(QPainter& painter, const Scene& scene) {
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Shape& shape : scene.shapes) {
        if (shape.axis.dy() == 0) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(shape.color);
            painter.drawRoundedRect(areaOf(shape), shape.radius, shape.radius);
        } else {
            painter.setPen(QPen(shape.color, shape.thickness, Qt::SolidLine, Qt::FlatCap));
            painter.drawLine(shape.axis);
        }
    }
}

void paintCaptions(QPainter& painter, const Scene& scene) {
    for (const bool strong : {false, true}) {
        painter.setFont(captionFont(strong));
        for (const Caption& caption : scene.captions) {
            if (caption.strong == strong) {
                painter.setPen(caption.color);
                painter.drawText(caption.area, static_cast<int>(caption.alignment) | Qt::TextDontClip,
                                 caption.text);
            }
        }
    }
}

} // namespace stallscope::ui
