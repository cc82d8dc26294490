#include "ui/fabric/canvas/canvas.h"

#include <QPainter>
#include <QWidget>

namespace stallscope::ui {
namespace {

class PainterCanvas : public QWidget, public Canvas {
public:
    PainterCanvas(QWidget* parent, SceneSource source) : QWidget(parent), source_(std::move(source)) {
        setAttribute(Qt::WA_OpaquePaintEvent);
        setAttribute(Qt::WA_TransparentForMouseEvents);
    }

    QWidget* widget() override { return this; }
    void requestFrame() override { update(); }
    QImage picture() override { return grab().toImage(); }
    std::size_t lineBudget() const override { return 256; }
    bool usesOpenGl() const override { return false; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Scene& scene = source_();
        QPainter painter(this);
        painter.fillRect(rect(), scene.background);
        paintShapes(painter, scene);
        paintCaptions(painter, scene);
    }

private:
    SceneSource source_;
};

} // namespace

std::unique_ptr<Canvas> makePainterCanvas(QWidget* parent, Canvas::SceneSource source) {
    return std::make_unique<PainterCanvas>(parent, std::move(source));
}

} // namespace stallscope::ui
