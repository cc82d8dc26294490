#pragma once

#include "ui/fabric/scene/scene.h"

#include <QImage>

#include <functional>
#include <memory>

class QWidget;

namespace stallscope::ui {

/// A surface that draws scenes. It takes no input: mouse and keys go to the widget around it.
class Canvas {
public:
    /// Called once for each frame, as it is drawn.
    using SceneSource = std::function<const Scene&()>;

    virtual ~Canvas() = default;

    virtual QWidget* widget() = 0;
    virtual void requestFrame() = 0;
    /// The current scene as pixels. QWidget::grab does not see OpenGL.
    virtual QImage picture() = 0;
    /// About how many long lines it can draw at 30 frames a second.
    virtual std::size_t lineBudget() const = 0;
    virtual bool usesOpenGl() const = 0;
};

/// Null where OpenGL 3.3 is missing, or STALLSCOPE_NO_OPENGL is set.
std::unique_ptr<Canvas> makeOpenGlCanvas(QWidget* parent, Canvas::SceneSource source);
std::unique_ptr<Canvas> makePainterCanvas(QWidget* parent, Canvas::SceneSource source);

} // namespace stallscope::ui
