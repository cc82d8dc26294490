#pragma once

#include "ui/fabric/scene/scene.h"

#include <QOpenGLBuffer>
#include <QOpenGLShaderProgram>
#include <QOpenGLVertexArrayObject>

namespace stallscope::ui {

/// Draws all shapes of a scene in one OpenGL call. The shader smooths their edges, at a fraction of what
/// multisampling costs in software. Its context must be current whenever it is made, used or destroyed.
class ShapeRenderer {
public:
    ShapeRenderer();

    bool isUsable() const { return program_.isLinked(); }
    void draw(const Scene& scene, QSize pixels, double pixelRatio);

private:
    QOpenGLShaderProgram program_;
    QOpenGLVertexArrayObject vertexArray_;
    QOpenGLBuffer corners_;
};

} // namespace stallscope::ui
