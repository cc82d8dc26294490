// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "tests/support/checks.h"
#include "tests/ui/files/exporting.h"
#include "tests/ui/files/file_dialog.h"
#include "ui/fabric/fabric_picture.h"
#include "ui/plot/picture.h"
#include "ui/plot/plot_labels.h"
#include "ui/state/navigation.h"
#include "ui/theme/theme.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QClipboard>
#include <QPainter>
#include <QSvgRenderer>
#include <QXmlStreamReader>

namespace stallscope::ui {
namespace {

/// What the text elements say. Empty for a file that is not well-formed.
QStringList textsOfSvg(const QByteArray& svg) {
    QStringList texts;
    QXmlStreamReader reader(svg);
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text") {
            texts << reader.readElementText();
        }
    }
    return reader.hasError() ? QStringList() : texts;
}

QImage imageOfSvg(const QByteArray& svg, QSize size) {
    QImage image(size, QImage::Format_RGB32);
    QPainter painter(&image);
    QSvgRenderer(svg).render(&painter);
    return image;
}

/// Texts in which Qt would take the name for markup.
QStringList textsReadAsMarkup(const QWidget& window) {
    QStringList guessed;
    for (const QWidget* widget : window.findChildren<QWidget*>()) {
        guessed << widget->toolTip();
        if (const auto* label = qobject_cast<const QLabel*>(widget);
            label && label->textFormat() != Qt::PlainText) {
            guessed << label->text();
        }
        const auto* view = qobject_cast<const QAbstractItemView*>(widget);
        const QAbstractItemModel* model = view ? view->model() : nullptr;
        for (int row = 0; model != nullptr && row < model->rowCount(); ++row) {
            for (int column = 0; model->hasIndex(row, column); ++column) {
                guessed << model->index(row, column).data(Qt::ToolTipRole).toString();
            }
        }
    }
    return guessed.filter("<b>x</b>");
}

} // namespace

class PicturesTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void init() { applyTheme(ThemeKind::Light); }

    void aChartsMenuSavesAndCopiesIt() {
        const WindowDriver driver(exportedScenario());
        auto& chart = driver.find<Plot>("Step time");
        QVERIFY(chart.focusPolicy() & Qt::TabFocus);
        QContextMenuEvent menuKey(QContextMenuEvent::Keyboard, {}, chart.mapToGlobal(QPoint()));
        QCoreApplication::sendEvent(&chart, &menuKey);
        auto& menu = driver.find<QMenu>("chartMenu");
        menu.setAttribute(Qt::WA_DeleteOnClose, false);
        menu.close();

        answerWithFile(folder_.filePath("chart"));
        actionOf(menu, "Save as PNG").trigger();
        const QImage png(folder_.filePath("chart.png"));
        QCOMPARE(png.size(), 2 * chart.size());
        const QImage onScreen = chart.grab().toImage().scaled(chart.size());
        QVERIFY(shareThatDiffers(png.scaled(chart.size(), {}, Qt::SmoothTransformation), onScreen) < 0.04);
        actionOf(menu, "Copy").trigger();
        QCOMPARE(shareThatDiffers(png, QGuiApplication::clipboard()->image()), 0);

        answerWithFile(folder_.filePath("chart"));
        actionOf(menu, "Save as SVG").trigger();
        const QByteArray svg = bytesOfFile(folder_.filePath("chart.svg"));
        QVERIFY(textsOfSvg(svg).contains("Step time"));
        QVERIFY(shareThatDiffers(imageOfSvg(svg, chart.size()), onScreen) < 0.04);
    }

    static void anSvgHoldsAnyText() {
        const QByteArray svg = toSvg({"</title>&\x01", {100, 50}, [](QPainter& painter) {
                                          painter.drawText(0, 20, QString(markupName) + " <rect \x02");
                                      }});
        QVERIFY(textsOfSvg(svg).join("").startsWith(QString(markupName) + " <rect"));
    }

    static void anSvgKeepsThinRulesAndTheFontOfTheScreen() {
        const QFont font = scaledFont(0.93);
        const QByteArray svg = toSvg({"", {100, 50}, [&](QPainter& painter) {
                                          painter.fillRect(0, 0, 20, 10, Qt::red);
                                          painter.fillRect(0, 20, 20, 1, Qt::red);
                                          painter.setFont(font);
                                          painter.drawText(0, 40, "text");
                                      }});
        VERIFY_CONTAINS(svg.toStdString(),
                        "<rect shape-rendering=\"crispEdges\" x=\"0\" y=\"0\" width=\"20\"");
        VERIFY_CONTAINS(svg.toStdString(), "<rect x=\"0\" y=\"20\"");
        VERIFY_CONTAINS(svg.toStdString(), QFontInfo(font).family().toStdString() +
                                               ", sans-serif\" font-size=\"" +
                                               std::to_string(QFontInfo(font).pixelSize()) + '"');
    }

    static void anSvgDrawsNoSeriesOutsideItsAxes() {
        const QColor red(Qt::red);
        const PlotContent content{
            .series = {{Series::Style::Line, red, {}, {{-1, 0.5}, {0.3, 0.5}, {0.4, -2}, {0.6, 3}, {2, 0.5}}},
                       {Series::Style::Area, red, {}, {{0.8, -1}, {0.8, 0.2}, {3, 0.2}, {3, -1}}},
                       {Series::Style::Dots, red, {}, {{-0.1, 0.8}, {0.1, 0.8}}}}};
        const QSize size(400, 300);
        const QImage drawn = imageOfSvg(toSvg(pictureOf(content, size)), size);
        const QRectF area = plotArea(size);
        const auto isRed = [&](QPoint at) { return qRed(drawn.pixel(at)) - qGreen(drawn.pixel(at)) > 128; };
        for (const QPointF& inside :
             {QPointF(0.1, 0.5), QPointF(0.5, 0.5), QPointF(0.9, 0.1), QPointF(0.1, 0.8)}) {
            const QPointF place =
                area.bottomLeft() + QPointF(inside.x() * area.width(), -inside.y() * area.height());
            QVERIFY(isRed(place.toPoint()));
        }
        // Half a line's width.
        const QRect allowed = area.toRect() + QMargins(2, 2, 2, 2);
        for (int y = 0; y < size.height(); ++y) {
            for (int x = 0; x < size.width(); ++x) {
                QVERIFY(allowed.contains(x, y) || !isRed({x, y}));
            }
        }
    }

    static void aZoomedFabricKeepsOffItsLegend() {
        Scene scene{.shapes = {{{-50, 50, 150, 150}, 4, 0, Qt::red},
                               Shape::box({80, -20, 60, 50}, 0, Qt::red),
                               Shape::disc({300, 300}, 5, Qt::red)},
                    .captions = {{{10, 10, 40, 20}, "in", Qt::black}, {{10, 110, 40, 20}, "out", Qt::black}}};
        scene.clipTo({0, 0, 100, 100});
        QCOMPARE(scene.shapes.size(), 2U);
        // y = 75 + x / 2
        QCOMPARE(scene.shapes[0].axis, QLineF(0, 75, 50, 100));
        QCOMPARE(scene.shapes[1].axis, QLineF(80, 15, 100, 15));
        QCOMPARE(scene.shapes[1].thickness, 30);
        QVERIFY(scene.captions.size() == 1 && scene.captions[0].text == "in");
    }

    static void everyTabExportsVectorsAndKeepsNamesAsText() {
        WindowDriver driver(scenarioOfOddNames(), {1600, 900});
        driver.workspace.baseline.pin();
        Scenario changed = driver.scenario();
        changed.jobs[0].steps = 10;
        driver.workspace.document.edit(changed, markupName);
        for (const std::string_view tab : tabNames) {
            driver.workspace.navigation.showNamed(tab);
            driver.settle();
            QCOMPARE(textsReadAsMarkup(driver.window), QStringList());
            emit exportMenuOf(driver).aboutToShow();
            qsizetype pictures = 1;
            for (QWidget* widget : driver.window.findChildren<QWidget*>()) {
                if (auto* chart = dynamic_cast<Chart*>(widget); chart != nullptr && chart->isVisible()) {
                    const QByteArray svg = toSvg(chart->picture());
                    QVERIFY2(!textsOfSvg(svg).isEmpty() && !svg.contains("<image"),
                             qPrintable(chart->accessibleName()));
                    ++pictures;
                }
            }
            QCOMPARE(exportMenuOf(driver).findChildren<QMenu*>().size(), pictures);
        }
        const QByteArray fabric = toSvg(pictureOf(driver.window.fabricView()));
        QVERIFY(!fabric.contains("<image"));
        for (const char* text : {"16 GPUs", "Offered load", markupName, "=1+1"}) {
            QVERIFY2(textsOfSvg(fabric).contains(text), text);
        }
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::PicturesTest)
#include "pictures_test.moc"
