#pragma once

#include "ui/fabric/scene/scene.h"

#include <QOpenGLBuffer>
#include <QOpenGLFramebufferObject>
#include <QOpenGLShaderProgram>
#include <QOpenGLVertexArrayObject>
#include <optional>
#include <span>

namespace stallscope::ui {

/// Draws all shapes of a scene in one OpenGL call. The shader smooths their edges, at a fraction of what
/// multisampling costs in software. Its context must be current whenever it is made, used or destroyed.
class ShapeRenderer {
public:
    ShapeRenderer();

    bool isUsable() const { return program_.isLinked(); }
    /// Into the framebuffer that is bound. The scene's still shapes are copied from the last frame's where
    /// they are the same: in software, the links take longer than all that moves.
    void draw(const Scene& scene, QSize pixels, double pixelRatio);

private:
    void drawShapes(std::span<const Shape> shapes, QSize pixels, double pixelRatio);

    std::vector<Shape> still_;
    QColor background_;
    std::optional<QOpenGLFramebufferObject> backdrop_;
    QOpenGLShaderProgram program_;
    QOpenGLVertexArrayObject vertexArray_;
    QOpenGLBuffer corners_;
};

} // namespace stallscope::ui
