// Times the real window from input event to painted result. --large adds 16,384 and 131,072 GPUs.

#include "core/base/format.h"
#include "core/scenario/presets.h"
#include "tests/ui/window_driver.h"
#include "ui/theme/theme.h"

#include <QAbstractScrollArea>
#include <QApplication>
#include <QElapsedTimer>

#include <algorithm>
#include <iomanip>
#include <iostream>

namespace stallscope::ui {
namespace {

constexpr QSize windowSize(1600, 900);
constexpr int dragMilliseconds = 3000;
constexpr int mouseMilliseconds = 8; ///< a 125 Hz mouse

/// Follows the painting of one chart. All four are painted together.
class ChartWatcher : public QObject {
public:
    explicit ChartWatcher(const WindowDriver& ui) : workspace_(ui.workspace) {
        ui.find("Stall probability").findChild<QAbstractScrollArea*>()->viewport()->installEventFilter(this);
        connect(&workspace_.runner, &StudyRunner::changed, this,
                [this] { announced_ = workspace_.runner.result()->scenario; });
    }

    bool showsCurrentScenario() const { return painted_ == workspace_.document.scenario(); }
    /// Frames that showed another scenario than the frame before.
    int newFrames() const { return newFrames_; }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Paint && painted_ != announced_) {
            painted_ = announced_;
            ++newFrames_;
        }
        return false;
    }

private:
    const Workspace& workspace_;
    Scenario announced_;
    Scenario painted_;
    int newFrames_ = 0;
};

/// QTest's waits sleep for 10 ms at a time, which would be counted.
template <typename Condition>
double millisecondsUntil(const QElapsedTimer& clock, Condition done) {
    while (!done()) {
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    return static_cast<double>(clock.nsecsElapsed()) / 1e6;
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

void report(const std::string& what, double figure, const std::string& unit, double goal, bool met) {
    std::cout << std::left << std::setw(58) << what << std::right << std::setw(7) << formatNumber(figure)
              << ' ' << std::left << std::setw(4) << unit << " goal " << std::setw(10)
              << formatNumber(goal, 4) + ' ' + unit << (met ? "met" : "MISSED") << std::endl;
}

Scenario withGpus(int gpus) {
    Scenario scenario;
    scenario.fabric.gpus = gpus;
    return scenario;
}

/// The GPU slider steps up to the size, so that fabric, picture and charts are all new.
void timeFirstEstimate(WindowDriver& ui, int gpus, double goal, const std::string& preset = {}) {
    const ChartWatcher charts(ui);
    const auto painted = [&] { return charts.showsCurrentScenario() && ui.window.fabricView().isUpToDate(); };
    ui.workspace.document.reset(preset.empty() ? withGpus(gpus)
                                               : withPreset(withGpus(gpus), findPreset(preset)));
    std::vector<double> times;
    for (int repeat = 0; repeat < (gpus > 16384 ? 3 : 11); ++repeat) {
        QElapsedTimer clock;
        for (const Qt::Key key : {Qt::Key_Left, Qt::Key_Right}) {
            QTest::qWait(100);
            clock.start();
            QTest::keyClick(&ui.slider("fabric.gpus"), key);
            const double time = millisecondsUntil(clock, painted);
            if (key == Qt::Key_Right) {
                times.push_back(time);
            }
        }
    }
    report("Painted first estimate, " + formatCount(gpus, "GPU") + (preset.empty() ? "" : ", " + preset),
           median(times), "ms", goal, median(times) <= goal);
}

void timeOpeningScenario(WindowDriver& ui) {
    std::vector<double> times;
    for (int repeat = 0; repeat < 5; ++repeat) {
        ui.workspace.document.reset(withGpus(8));
        ui.settle();
        QElapsedTimer clock;
        clock.start();
        ui.workspace.document.reset({});
        times.push_back(millisecondsUntil(clock, [&] { return ui.window.isSettled(); }));
    }
    report("All 1,000 runs of the opening scenario, painted", median(times), "ms", 1000,
           median(times) <= 1000);
}

/// Sweeps a slider to and fro over the stops next to its opening one, without resting.
void timeDrag(WindowDriver& ui, const QString& key, int reach, const std::string& what) {
    ui.workspace.document.reset({});
    ui.settle();
    const ChartWatcher charts(ui);
    QSlider& slider = ui.slider(key);
    const int start = slider.value();
    WindowDriver::grab(slider);
    QTimer mouse;
    int moves = 0;
    QObject::connect(&mouse, &QTimer::timeout, &slider, [&] {
        WindowDriver::dragTo(slider, start - reach + std::abs((++moves + reach) % (4 * reach) - 2 * reach));
    });
    mouse.start(mouseMilliseconds);
    QElapsedTimer clock;
    clock.start();
    const double time = millisecondsUntil(clock, [&] { return clock.elapsed() >= dragMilliseconds; });
    WindowDriver::release(slider);
    const double rate = charts.newFrames() / time * 1000;
    report("New results shown while dragging " + what, rate, "fps", 30, rate >= 30);
}

void timePan(WindowDriver& ui, int gpus) {
    Scenario scenario = withGpus(gpus);
    scenario.runs = 10;
    ui.workspace.document.reset(scenario);
    ui.settle();
    FabricView& view = ui.window.fabricView();
    view.zoomBy(1.2);
    QElapsedTimer clock;
    clock.start();
    int frames = 0;
    for (; clock.elapsed() < dragMilliseconds / 2; ++frames) {
        QTest::keyClick(&view, frames % 2 == 0 ? Qt::Key_Left : Qt::Key_Right);
        millisecondsUntil(clock, [&] { return view.isUpToDate(); });
    }
    const double rate = frames * 1000.0 / static_cast<double>(clock.elapsed());
    report("Panning the fabric, " + formatCount(gpus, "GPU"), rate, "fps", 30, rate >= 30);
    view.fit();
}

void runAll(bool large) {
    applyTheme(ThemeKind::Light);
    WindowDriver ui({}, windowSize);
    std::cout << "Window of 1600x900, drawn with "
              << (ui.window.fabricView().usesOpenGl() ? "OpenGL" : "QPainter") << "; times are medians\n";
    timeFirstEstimate(ui, 256, 50);
    timeFirstEstimate(ui, 4096, 100);
    timeFirstEstimate(ui, 16384, 250, "llama3-405b");
    if (large) {
        timeFirstEstimate(ui, 16384, 250);
        timeFirstEstimate(ui, maxGpus, 1000);
    }
    timeOpeningScenario(ui);
    timeDrag(ui, "loss.rate", 6, "the loss rate");
    timeDrag(ui, "fabric.gpus", 4, "the GPU count");
    timePan(ui, 256);
    timePan(ui, large ? maxGpus : 4096);
}

} // namespace
} // namespace stallscope::ui

int main(int argc, char** argv) {
    try {
        const QApplication application(argc, argv);
        stallscope::ui::runAll(QApplication::arguments().contains("--large"));
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
