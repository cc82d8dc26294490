#include "ui/charts/picture.h"

#include "ui/charts/svg_writer.h"
#include "ui/state/notice_board.h"
#include "ui/state/output_file.h"
#include "ui/state/save_dialog.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <QBuffer>
#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QPainter>
#include <QScreen>

namespace stallscope::ui {
namespace {

QByteArray toPng(const Picture& picture) {
    QBuffer buffer;
    toImage(picture).save(&buffer, "png");
    return buffer.data();
}

/// With the type and lines of a window that is not being presented.
Picture takeAtDeskSize(const std::function<Picture()>& take) {
    const double scale = currentMagnification().type;
    const Magnification even{scale, scale};
    const DrawingAt taking(even);
    const Picture large = take();
    return {large.name, large.size / scale, [even, paint = large.paint](QPainter& painter) {
                const DrawingAt painting(even);
                painter.scale(1 / even.type, 1 / even.type);
                paint(painter);
            }};
}

/// `bytes` are taken before the dialog opens, as results move on behind it.
void offerToSave(QWidget& source, const QString& name, const FileType& type, const QByteArray& bytes) {
    QWidget* window = source.window();
    const QString path = askWhereToSave(window, name, type);
    if (path.isEmpty()) {
        return;
    }
    try {
        saveFile(path, bytes);
    } catch (const std::runtime_error& error) {
        if (NoticeBoard* board = NoticeBoard::of(*window)) {
            board->showProblem(QString::fromUtf8(error.what()));
        }
    }
}

} // namespace

int pictureDpi() {
    return qRound(QGuiApplication::primaryScreen()->logicalDotsPerInchY());
}

void paintOnCanvas(QPaintDevice& device, const Picture& picture) {
    QPainter painter(&device);
    painter.fillRect(QRect({}, picture.size), currentTheme().canvas);
    picture.paint(painter);
}

QImage toImage(const Picture& picture) {
    constexpr int sharpness = 2;
    QImage image(picture.size * sharpness, QImage::Format_RGB32);
    image.setDevicePixelRatio(sharpness);
    paintOnCanvas(image, picture);
    return image;
}

void addPictureActions(QMenu& menu, QWidget& source, const std::function<Picture()>& take) {
    const auto addSaving = [&](const QString& text, const FileType& type,
                               QByteArray (*encode)(const Picture&)) {
        menu.addAction(text, &source, [&source, take, type, encode] {
            const Picture picture = takeAtDeskSize(take);
            offerToSave(source, picture.name, type, encode(picture));
        });
    };
    addSaving(QMenu::tr("Save as &PNG…"), {QMenu::tr("PNG pictures"), "png"}, toPng);
    addSaving(QMenu::tr("Save as &SVG…"), {QMenu::tr("SVG drawings"), "svg"}, toSvg);
    menu.addAction(QMenu::tr("&Copy the Picture"), &source,
                   [take] { QGuiApplication::clipboard()->setImage(toImage(takeAtDeskSize(take))); });
}

} // namespace stallscope::ui
