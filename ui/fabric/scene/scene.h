#pragma once

#include "core/base/ids.h"

#include <QColor>
#include <QFont>
#include <QLineF>
#include <QRectF>
#include <QString>

#include <vector>

class QPainter;

namespace stallscope::ui {

/// A rounded rectangle around a line. Links, switches and GPUs are all drawn as these.
struct Shape {
    QLineF axis;
    double thickness = 1;
    double radius = 0;
    QColor color;

    bool operator==(const Shape&) const = default;

    static Shape box(const QRectF& area, double cornerRadius, const QColor& fill);
    static Shape disc(QPointF centre, double radius, const QColor& fill);
};

struct Caption {
    QRectF area;
    QString text;
    QColor color;
    Qt::Alignment alignment = Qt::AlignCenter;
    bool strong = false;
};

/// What the pointer can rest on: one vertex or link, or a group of them.
struct Target {
    enum class Kind { Vertex, Link };

    Kind kind = Kind::Vertex;
    std::uint32_t id = noId; ///< the first vertex of a group, or the worst link of a bundle
    std::uint32_t count = 1;
    VertexId lastVertex = noId;
    Shape outline;
};

/// One frame in device-independent pixels, back to front. OpenGL and QPainter draw the same one.
struct Scene {
    QColor background;
    std::vector<Shape> shapes;
    std::vector<Caption> captions;
    std::vector<Target> targets;
    /// How many of the first shapes stay the same while the animation plays, so that a canvas can keep them.
    std::size_t stillShapes = 0;

    /// The vertex under a point, else the nearest link in reach, else null.
    const Target* targetAt(QPointF point) const;
    /// Fades the captions, and the shapes from one on, towards the background.
    void dim(std::size_t firstShape = 0);
    /// Cuts shapes off at the edges of an area, and drops the captions that lie mostly outside it.
    void clipTo(const QRectF& area);
};

/// Text that reads on a colour.
QColor inkOn(const QColor& fill);

QFont captionFont(bool strong = false);
void paintShapes(QPainter& painter, const Scene& scene);
void paintCaptions(QPainter& painter, const Scene& scene);

} // namespace stallscope::ui
