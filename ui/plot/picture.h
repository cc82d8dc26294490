#pragma once

#include <QImage>
#include <QString>

#include <functional>

class QMenu;
class QPainter;

namespace stallscope::ui {

/// Something that can be drawn on any device: as pixels, as SVG or on a page.
struct Picture {
    QString name;
    /// In the screen's device-independent pixels.
    QSize size;
    std::function<void(QPainter&)> paint;
};

/// The screen's resolution, at which a device must be for text to fit a picture as it does on screen.
int pictureDpi();

/// On the theme's background.
void paintOnCanvas(QPaintDevice& device, const Picture& picture);
/// At twice the size, to stay sharp on a slide.
QImage toImage(const Picture& picture);

/// Shapes stay vectors, and text stays text. A clip that the picture sets is ignored: see clipping.h.
QByteArray toSvg(const Picture& picture);

/// Adds actions that save and copy what `take` gives at that time. Problems go to the notice board of the
/// window around `source`.
void addPictureActions(QMenu& menu, QWidget& source, const std::function<Picture()>& take);

} // namespace stallscope::ui
