#pragma once

#include "core/scenario/editing.h"
#include "tests/support/suites.h"
#include "ui/fabric/fabric_view.h"
#include "ui/plot/plot.h"
#include "ui/theme/theme.h"
#include "ui/window/main_window.h"

#include <QAbstractButton>
#include <QLabel>
#include <QLineEdit>
#include <QSettings>
#include <QSlider>
#include <QStyle>
#include <QTemporaryDir>
#include <QTest>

#include <stdexcept>

namespace stallscope::ui {

inline Scenario quickScenario(const std::vector<std::string>& assignments = {}) {
    return withOverrides({.runs = 40}, assignments);
}

inline int pixelsOf(const QImage& image, const QColor& color) {
    int count = 0;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            count += image.pixel(x, y) == color.rgb() ? 1 : 0;
        }
    }
    return count;
}

/// A test's scratch folder. It takes the window's preferences too, so that the user's own stay untouched.
class TestFolder : public QTemporaryDir {
public:
    TestFolder() {
        QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, path());
        // Qt's file dialog keeps its history there.
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, path());
        QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        applyTheme(ThemeKind::Light);
    }

    /// Gives the file's path.
    QString write(const QString& name, QByteArrayView bytes) const {
        QFile file(filePath(name));
        if (!file.open(QIODevice::WriteOnly) || file.write(bytes.data(), bytes.size()) != bytes.size()) {
            throw std::runtime_error("cannot write " + name.toStdString());
        }
        return file.fileName();
    }
};

/// The real window on screen, worked with the mouse and keys. Parts are found by their object names.
class WindowDriver {
public:
    explicit WindowDriver(Scenario scenario = {}, QSize size = {1280, 720})
        : workspace(std::move(scenario)), window(workspace) {
        window.resize(size);
        window.show();
        if (!QTest::qWaitForWindowExposed(&window, timeout)) {
            throw std::runtime_error("the window did not appear");
        }
        settle();
    }

    void click(const QString& button) const { find<QAbstractButton>(button).click(); }

    template <typename Condition>
    static void waitFor(Condition condition) {
        if (!QTest::qWaitFor(condition, timeout)) {
            throw std::runtime_error("the window never got there");
        }
    }

    void settle() const {
        waitFor([this] { return window.isSettled(); });
    }

    template <typename Part = QWidget>
    Part& find(const QString& name) const {
        auto* part = dynamic_cast<Part*>(window.findChild<QWidget*>(name));
        if (part == nullptr) {
            throw std::runtime_error("nothing is named " + name.toStdString());
        }
        return *part;
    }

    QString text(const QString& name) const { return find<QLabel>(name).text(); }
    QSlider& slider(const QString& key) const { return *find(key).findChild<QSlider*>(); }
    QLineEdit& field(const QString& key) const { return *find(key).findChild<QLineEdit*>(); }
    const Scenario& scenario() const { return workspace.document.scenario(); }

    /// On a vertex of the fabric, or near the lower end of a link.
    QPointF placeOf(Target::Kind kind, std::uint32_t id) const {
        for (const Target& target : window.fabricView().scene().targets) {
            if (target.kind == kind && target.id == id) {
                return target.outline.axis.pointAt(kind == Target::Kind::Link ? 0.2 : 0.5);
            }
        }
        throw std::runtime_error("that is not drawn");
    }

    /// True when words on the fabric hold that text.
    bool isTagged(const QString& text) const {
        return std::ranges::any_of(window.fabricView().scene().captions,
                                   [&](const Caption& tag) { return tag.text.contains(text); });
    }

    std::ptrdiff_t shapesIn(const QColor& color) const {
        return std::ranges::count(window.fabricView().scene().shapes, color, &Shape::color);
    }

    static void type(QLineEdit& field, const QString& text) {
        field.selectAll();
        QTest::keyClicks(&field, text);
        QTest::keyClick(&field, Qt::Key_Return);
    }

    static QPoint placeOfStop(const QSlider& slider, int stop) {
        const int handle = slider.style()->pixelMetric(QStyle::PM_SliderLength);
        return {handle / 2 +
                    QStyle::sliderPositionFromValue(0, slider.maximum(), stop, slider.width() - handle),
                slider.height() / 2};
    }

    static void grab(QSlider& slider) {
        QTest::mousePress(&slider, Qt::LeftButton, {}, placeOfStop(slider, slider.value()));
    }

    static void dragTo(QSlider& slider, int stop) {
        const QPoint place = placeOfStop(slider, stop);
        QMouseEvent move(QEvent::MouseMove, place, slider.mapToGlobal(place), Qt::NoButton, Qt::LeftButton,
                         {});
        QCoreApplication::sendEvent(&slider, &move);
    }

    static void release(QSlider& slider) {
        QTest::mouseRelease(&slider, Qt::LeftButton, {}, placeOfStop(slider, slider.value()));
    }

    Workspace workspace;
    MainWindow window;

private:
    /// In milliseconds. It only bounds a hang.
    static constexpr int timeout = 120000;
};

} // namespace stallscope::ui
