#include "ui/charts/svg_writer.h"

#include <QBuffer>
#include <QPaintEngine>
#include <QPainterPath>
#include <QRegularExpression>

namespace stallscope::ui {
namespace {

QString svgNumber(double value) {
    return QString::number(value, 'g', 6);
}

QString svgAttribute(const QString& name, const QString& value) {
    return ' ' + name + "=\"" + value + '"';
}

QString svgAttribute(const QString& name, double value) {
    return svgAttribute(name, svgNumber(value));
}

QString svgText(const QString& text) {
    // XML has no place for control characters, which a name may hold.
    return text.toHtmlEscaped().replace(QRegularExpression(R"([\x{0}-\x{1f}\x{fffe}\x{ffff}])"), " ");
}

QString svgColor(const QString& name, const QString& opacityName, const QColor& color) {
    return svgAttribute(name, color.name()) +
           (color.alpha() < 255 ? svgAttribute(opacityName, color.alphaF()) : "");
}

QString svgOutline(const QPainterPath& path) {
    QString outline;
    QPointF start;
    for (int at = 0; at < path.elementCount(); ++at) {
        const QPainterPath::Element element = path.elementAt(at);
        outline += "MLC "[element.type] + svgNumber(element.x) + ',' + svgNumber(element.y);
        if (element.isMoveTo()) {
            start = element;
        } else if (start == element && (at + 1 == path.elementCount() || path.elementAt(at + 1).isMoveTo())) {
            outline += 'Z';
        }
    }
    return svgAttribute("d", outline);
}

QString svgStroke(const QPen& pen) {
    if (pen.style() == Qt::NoPen) {
        return {};
    }
    const double width = pen.widthF() > 0 ? pen.widthF() : 1;
    QString stroke = svgColor("stroke", "stroke-opacity", pen.color()) + svgAttribute("stroke-width", width) +
                     svgAttribute("stroke-linejoin", pen.joinStyle() == Qt::MiterJoin ? "miter" : "round");
    if (pen.capStyle() != Qt::FlatCap) {
        stroke += svgAttribute("stroke-linecap", pen.capStyle() == Qt::RoundCap ? "round" : "square");
    }
    QStringList dashes;
    for (const double dash : pen.dashPattern()) {
        dashes << svgNumber(dash * width);
    }
    return dashes.isEmpty() ? stroke : stroke + svgAttribute("stroke-dasharray", dashes.join(' '));
}

/// QPainter turns whatever is not claimed here, such as a hatched brush, into images.
constexpr QPaintEngine::PaintEngineFeatures svgFeatures =
    QPaintEngine::PrimitiveTransform | QPaintEngine::PatternTransform | QPaintEngine::PixmapTransform |
    QPaintEngine::LinearGradientFill | QPaintEngine::AlphaBlend | QPaintEngine::PainterPaths |
    QPaintEngine::Antialiasing | QPaintEngine::ConstantOpacity | QPaintEngine::PaintOutsidePaintEvent;

class SvgEngine : public QPaintEngine {
public:
    SvgEngine() : QPaintEngine(svgFeatures) {}

    QString body() const { return isClipped_ ? body_ + "</g>\n" : body_; }

    Type type() const override { return SVG; }
    bool begin(QPaintDevice* /*device*/) override { return true; }
    bool end() override { return true; }

    void updateState(const QPaintEngineState& changed) override {
        clipHasChanged_ |= changed.state().testAnyFlags(DirtyClipPath | DirtyClipRegion | DirtyClipEnabled);
    }

    void drawPath(const QPainterPath& path) override { addShape(path, state->brush()); }

    using QPaintEngine::drawPolygon;
    void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override {
        QPainterPath path;
        path.addPolygon(QList<QPointF>(points, points + count));
        if (mode != PolylineMode) {
            path.closeSubpath();
        }
        path.setFillRule(mode == WindingMode ? Qt::WindingFill : Qt::OddEvenFill);
        addShape(path, mode == PolylineMode ? QBrush() : state->brush());
    }

    void drawTextItem(const QPointF& at, const QTextItem& item) override {
        const QFontInfo font(item.font());
        // The length keeps a label in its place where a viewer lacks the font.
        add("text",
            svgAttribute("x", at.x()) + svgAttribute("y", at.y()) + svgAttribute("textLength", item.width()) +
                svgAttribute("font-family", svgText(font.family()) + ", sans-serif") +
                svgAttribute("font-size", font.pixelSize()) +
                svgAttribute("font-weight", item.font().weight()) +
                svgColor("fill", "fill-opacity", state->pen().color()) +
                svgAttribute("xml:space", "preserve"),
            svgText(item.text()));
    }

    void drawPixmap(const QRectF& area, const QPixmap& pixmap, const QRectF& part) override {
        QBuffer png;
        pixmap.copy(part.toAlignedRect()).save(&png, "png");
        add("image", svgAttribute("x", area.x()) + svgAttribute("y", area.y()) +
                         svgAttribute("width", area.width()) + svgAttribute("height", area.height()) +
                         svgAttribute("preserveAspectRatio", "none") +
                         svgAttribute("style", "image-rendering:pixelated") +
                         svgAttribute("xlink:href", "data:image/png;base64," + png.data().toBase64()));
    }

private:
    void addShape(const QPainterPath& path, const QBrush& brush) {
        const bool hasHoles = brush.style() != Qt::NoBrush && path.fillRule() == Qt::OddEvenFill;
        // Cells that touch would show seams if their edges were smoothed.
        const bool isSmooth = state->renderHints().testFlag(QPainter::Antialiasing);
        add("path", svgOutline(path) + fillOf(brush) +
                        (hasHoles ? svgAttribute("fill-rule", "evenodd") : "") + svgStroke(state->pen()) +
                        (isSmooth ? "" : svgAttribute("shape-rendering", "crispEdges")));
    }

    QString fillOf(const QBrush& brush) {
        if (brush.style() != Qt::LinearGradientPattern) {
            return brush.style() == Qt::NoBrush ? svgAttribute("fill", "none")
                                                : svgColor("fill", "fill-opacity", brush.color());
        }
        const auto& gradient = *static_cast<const QLinearGradient*>(brush.gradient());
        const QString id = "gradient" + QString::number(++ids_);
        body_ += "<linearGradient" + svgAttribute("id", id) +
                 svgAttribute("gradientUnits", "userSpaceOnUse") + svgAttribute("x1", gradient.start().x()) +
                 svgAttribute("y1", gradient.start().y()) + svgAttribute("x2", gradient.finalStop().x()) +
                 svgAttribute("y2", gradient.finalStop().y()) + '>';
        for (const QGradientStop& stop : gradient.stops()) {
            body_ += "<stop" + svgAttribute("offset", stop.first) +
                     svgColor("stop-color", "stop-opacity", stop.second) + "/>";
        }
        body_ += "</linearGradient>\n";
        return svgAttribute("fill", "url(#" + id + ')');
    }

    void followClip() {
        if (std::exchange(isClipped_, painter()->hasClipping())) {
            body_ += "</g>\n";
        }
        if (isClipped_) {
            const QString id = "clip" + QString::number(++ids_);
            // A viewer that knows no clipping would draw the path, if it were not among the definitions.
            body_ += "<defs><clipPath" + svgAttribute("id", id) + "><path" +
                     svgOutline(state->transform().map(painter()->clipPath())) + "/></clipPath></defs>\n<g" +
                     svgAttribute("clip-path", "url(#" + id + ')') + ">\n";
        }
    }

    void add(const QString& element, QString attributes, const QString& content = {}) {
        if (std::exchange(clipHasChanged_, false)) {
            followClip();
        }
        if (const QTransform to = state->transform(); !to.isIdentity()) {
            QStringList matrix;
            for (const double part : {to.m11(), to.m12(), to.m21(), to.m22(), to.dx(), to.dy()}) {
                matrix << svgNumber(part);
            }
            attributes += svgAttribute("transform", "matrix(" + matrix.join(' ') + ')');
        }
        if (state->opacity() < 1) {
            attributes += svgAttribute("opacity", state->opacity());
        }
        body_ += '<' + element + attributes +
                 (content.isEmpty() ? "/>\n" : '>' + content + "</" + element + ">\n");
    }

    QString body_;
    int ids_ = 0;
    bool isClipped_ = false;
    bool clipHasChanged_ = false;
};

class SvgDevice : public QPaintDevice {
public:
    SvgDevice(SvgEngine& engine, QSize size) : engine_(engine), size_(size) {}

    QPaintEngine* paintEngine() const override { return &engine_; }

protected:
    int metric(PaintDeviceMetric metric) const override {
        switch (metric) {
        case PdmWidth:
            return size_.width();
        case PdmHeight:
            return size_.height();
        case PdmDpiX:
        case PdmDpiY:
        case PdmPhysicalDpiX:
        case PdmPhysicalDpiY:
            return pictureDpi();
        case PdmDepth:
            return 32;
        case PdmDevicePixelRatioScaled:
            return static_cast<int>(devicePixelRatioFScale());
        default:
            return 1;
        }
    }

private:
    SvgEngine& engine_;
    QSize size_;
};

} // namespace

QByteArray toSvg(const Picture& picture) {
    SvgEngine engine;
    SvgDevice device(engine, picture.size);
    paintOnCanvas(device, picture);
    return QString(R"(<?xml version="1.0" encoding="UTF-8"?>)"
                   "\n"
                   R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" )"
                   R"(width="%1" height="%2" viewBox="0 0 %1 %2">)"
                   "\n<title>%3</title>\n%4</svg>\n")
        .arg(QString::number(picture.size.width()), QString::number(picture.size.height()),
             svgText(picture.name), engine.body())
        .toUtf8();
}

} // namespace stallscope::ui
