#include "ui/plot/picture.h"

#include "ui/files/save_dialog.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <QBuffer>
#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QPainter>
#include <QRegularExpression>
#include <QScreen>
#include <QSvgGenerator>

namespace stallscope::ui {
namespace {

QByteArray toPng(const Picture& picture) {
    QBuffer buffer;
    toImage(picture).save(&buffer, "png");
    return buffer.data();
}

/// Corrects what QSvgGenerator leaves to a viewer. Text is escaped by now, so only markup matches the
/// patterns.
QString forAnyViewer(QString svg) {
    // XML allows no control characters, which a name may hold.
    svg.replace(QRegularExpression(R"([\x{0}-\x{9}\x{b}-\x{1f}\x{fffe}\x{ffff}])"), " ");
    // Cells that touch would show seams if smoothed. Unsmoothed, a rule of under 3 pixels could vanish.
    svg.replace(QRegularExpression(R"(<rect (?![^>]*(?:width|height)="[012][".]))"),
                R"(<rect shape-rendering="crispEdges" )");
    // Text was laid out in the font that Qt resolved, at a whole number of pixels.
    const QRegularExpression fractionalFont(R"re(font-size="(\d+\.\d+)")re");
    for (auto font = fractionalFont.match(svg); font.hasMatch(); font = fractionalFont.match(svg)) {
        svg.replace(font.captured(), QString(R"(font-size="%1")").arg(qRound(font.captured(1).toDouble())));
    }
    const QFont font = QGuiApplication::font();
    return svg.replace("font-family=\"" + font.family(),
                       "font-family=\"" + QFontInfo(font).family() + ", sans-serif");
}

/// With the type and lines of a window that is not being presented.
Picture takeAtNormalSize(const std::function<Picture()>& take) {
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

QByteArray toSvg(const Picture& picture) {
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setResolution(pictureDpi());
    generator.setSize(picture.size);
    generator.setViewBox(QRect({}, picture.size));
    // Qt 6.4 writes the title as it is, and later releases escape it.
    generator.setTitle(QString(picture.name).remove(QRegularExpression("[<>&]")));
    generator.setDescription({});
    paintOnCanvas(generator, picture);
    return forAnyViewer(QString::fromUtf8(buffer.data())).toUtf8();
}

void addPictureActions(QMenu& menu, QWidget& source, const std::function<Picture()>& take) {
    const auto addSaving = [&](const QString& text, const FileType& type,
                               QByteArray (*encode)(const Picture&)) {
        menu.addAction(text, &source, [&source, take, type, encode] {
            const Picture picture = takeAtNormalSize(take);
            offerToSave(source, picture.name, type, encode(picture));
        });
    };
    addSaving(QMenu::tr("Save as &PNG…"), {QMenu::tr("PNG pictures"), "png"}, toPng);
    addSaving(QMenu::tr("Save as &SVG…"), {QMenu::tr("SVG drawings"), "svg"}, toSvg);
    menu.addAction(QMenu::tr("&Copy the Picture"), &source,
                   [take] { QGuiApplication::clipboard()->setImage(toImage(takeAtNormalSize(take))); });
}

} // namespace stallscope::ui
