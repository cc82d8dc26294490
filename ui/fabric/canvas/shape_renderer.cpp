#include "ui/fabric/canvas/shape_renderer.h"

#include <QOpenGLContext>
#include <QOpenGLExtraFunctions>

#include <array>
#include <cstddef>

namespace stallscope::ui {
namespace {

/// The inputs of shape.vert, in device pixels.
struct Corner {
    std::array<float, 4> place;  ///< on screen, then from the shape's centre along and across it
    std::array<float, 3> extent; ///< half length, half thickness, corner radius
    std::array<std::uint8_t, 4> color;
};

/// Two triangles that reach half a pixel past the shape, where its edge fades out.
void appendCorners(std::vector<Corner>& corners, const Shape& shape, double pixelRatio) {
    const double length = shape.axis.length();
    if (length == 0) {
        return;
    }
    const QPointF along = (shape.axis.p2() - shape.axis.p1()) / length;
    const QPointF across(-along.y(), along.x());
    const QPointF centre = shape.axis.center() * pixelRatio;
    const QSizeF half = QSizeF(length, shape.thickness) * pixelRatio / 2;
    const auto narrow = [](double value) { return static_cast<float>(value); };
    const auto byte = [](int value) { return static_cast<std::uint8_t>(value); };
    for (const QPoint side : {QPoint(-1, -1), {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}}) {
        const QPointF local(side.x() * (half.width() + 0.5), side.y() * (half.height() + 0.5));
        const QPointF screen = centre + along * local.x() + across * local.y();
        corners.push_back(
            {{narrow(screen.x()), narrow(screen.y()), narrow(local.x()), narrow(local.y())},
             {narrow(half.width()), narrow(half.height()), narrow(shape.radius * pixelRatio)},
             {byte(shape.color.red()), byte(shape.color.green()), byte(shape.color.blue()), 255}});
    }
}

} // namespace

ShapeRenderer::ShapeRenderer() {
    if (!program_.addShaderFromSourceFile(QOpenGLShader::Vertex, ":/resources/shaders/shape.vert") ||
        !program_.addShaderFromSourceFile(QOpenGLShader::Fragment, ":/resources/shaders/shape.frag") ||
        !program_.link()) {
        return;
    }
    const QOpenGLVertexArrayObject::Binder binder(&vertexArray_);
    corners_.create();
    corners_.setUsagePattern(QOpenGLBuffer::StreamDraw);
    corners_.bind();
    const auto describe = [this](const char* name, GLenum type, std::size_t offset, int components) {
        program_.enableAttributeArray(name);
        program_.setAttributeBuffer(name, type, static_cast<int>(offset), components, sizeof(Corner));
    };
    describe("place", GL_FLOAT, offsetof(Corner, place), 4);
    describe("extent", GL_FLOAT, offsetof(Corner, extent), 3);
    describe("color", GL_UNSIGNED_BYTE, offsetof(Corner, color), 4);
    corners_.release();
}

void ShapeRenderer::draw(const Scene& scene, QSize pixels, double pixelRatio) {
    QOpenGLExtraFunctions& gl = *QOpenGLContext::currentContext()->extraFunctions();
    GLint target = 0;
    gl.glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &target);
    gl.glViewport(0, 0, pixels.width(), pixels.height());
    const std::span<const Shape> still = std::span(scene.shapes).first(scene.stillShapes);
    const bool isResized = !backdrop_ || backdrop_->size() != pixels;
    if (isResized) {
        backdrop_.emplace(pixels);
    }
    if (isResized || background_ != scene.background || !std::ranges::equal(still, still_)) {
        still_.assign(still.begin(), still.end());
        background_ = scene.background;
        gl.glBindFramebuffer(GL_FRAMEBUFFER, backdrop_->handle());
        gl.glClearColor(background_.redF(), background_.greenF(), background_.blueF(), 1);
        gl.glClear(GL_COLOR_BUFFER_BIT);
        drawShapes(still, pixels, pixelRatio);
    }
    gl.glBindFramebuffer(GL_READ_FRAMEBUFFER, backdrop_->handle());
    gl.glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target);
    gl.glBlitFramebuffer(0, 0, pixels.width(), pixels.height(), 0, 0, pixels.width(), pixels.height(),
                         GL_COLOR_BUFFER_BIT, GL_NEAREST);
    gl.glBindFramebuffer(GL_FRAMEBUFFER, target);
    drawShapes(std::span(scene.shapes).subspan(scene.stillShapes), pixels, pixelRatio);
}

void ShapeRenderer::drawShapes(std::span<const Shape> shapes, QSize pixels, double pixelRatio) {
    std::vector<Corner> corners;
    corners.reserve(shapes.size() * 6);
    for (const Shape& shape : shapes) {
        appendCorners(corners, shape, pixelRatio);
    }
    QOpenGLFunctions& gl = *QOpenGLContext::currentContext()->functions();
    // QPainter leaves blending off. Premultiplied colours keep the frame itself opaque.
    gl.glEnable(GL_BLEND);
    gl.glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);

    const QOpenGLVertexArrayObject::Binder binder(&vertexArray_);
    program_.bind();
    program_.setUniformValue("viewSize", QSizeF(pixels));
    corners_.bind();
    corners_.allocate(corners.data(), static_cast<int>(corners.size() * sizeof(Corner)));
    gl.glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(corners.size()));
    corners_.release();
    program_.release();
}

} // namespace stallscope::ui
