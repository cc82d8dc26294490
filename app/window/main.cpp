#include "app/cli/playing.h"
#include "app/cli/table.h"
#include "app/window/report_run.h"
#include "core/base/input_error.h"
#include "core/scenario/presets.h"
#include "ui/file_menu.h"
#include "ui/main_window.h"
#include "ui/presenter.h"
#include "ui/state/autosave.h"
#include "ui/state/preferences.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QFileInfo>
#include <QImageWriter>
#include <QSaveFile>
#include <QScreen>
#include <QTimer>

#include "core/lesson/lesson_json.h"
#include "ui/state/built_in_lessons.h"
#include "ui/state/lesson_session.h"
#include <clocale>
#include <iostream>

namespace stallscope::window {
namespace {

constexpr QSize preferredSize(1600, 900);

int complain(const std::string& message, int status) {
    std::cerr << "stallscope: " << cli::printable(message) << '\n';
    return status;
}

bool hasDisplay() {
#ifdef Q_OS_LINUX
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
           !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
#else
    return true;
#endif
}

/// `--set` on a file is an edit to it, which can be undone and has to be saved.
void load(ui::Document& document, const cli::PlayOptions& options) {
    if (options.file.empty() || options.file == "-" || cli::isCode(options.file)) {
        document.reset(cli::scenarioOf(options));
        return;
    }
    document.open(QFile::decodeName(options.file.c_str()));
    std::vector<std::string> assignments = options.overrides;
    if (options.runs) {
        assignments.push_back("runs=" + *options.runs);
    }
    document.edit(withPresets(document.scenario(), options.presets, assignments), "--set");
}

void load(ui::Workspace& workspace, const Options& options) {
    if (!options.against.empty()) {
        workspace.document.reset(loadScenarioA(options));
        workspace.baseline.pin();
    }
    load(workspace.document, options.play);
    cli::requireJob(workspace.document.scenario(), options.job);
    workspace.selection.select("jobs", {options.job});
}

void beginLesson(ui::LessonSession& session, const Options& options) {
    std::shared_ptr<const Lesson> lesson;
    for (std::size_t index = 0; index < ui::builtInLessons().size(); ++index) {
        lesson = options.lesson == std::to_string(index + 1) ? ui::builtInLessons()[index] : lesson;
    }
    if (!lesson && options.lesson.find_first_not_of("0123456789") == std::string::npos) {
        throw InputError("--lesson", "there is no lesson " + options.lesson + "; allowed: 1 to " +
                                         std::to_string(ui::builtInLessons().size()));
    }
    lesson = lesson ? lesson : std::make_shared<Lesson>(loadLesson(options.lesson));
    if (options.step > lesson->steps.size()) {
        throw InputError("--step", "the lesson has no step " + std::to_string(options.step) +
                                       "; allowed: 1 to " + std::to_string(lesson->steps.size()));
    }
    session.setPuzzleNumber(options.puzzle);
    session.begin(lesson, options.step - 1);
}

int saveScreenshot(ui::MainWindow& window, const std::string& path) {
    QSaveFile file(QFile::decodeName(path.c_str()));
    const QByteArray suffix = QFileInfo(file.fileName()).suffix().toLower().toLatin1();
    const QByteArray format = QImageWriter::supportedImageFormats().contains(suffix) ? suffix : "png";
    if (!file.open(QIODevice::WriteOnly) || !window.screenshot().save(&file, format) || !file.commit()) {
        return complain(path + ": cannot be saved: " + file.errorString().toStdString(), exitFailure);
    }
    return 0;
}

int runUntilScreenshot(ui::MainWindow& window, const ui::Workspace& workspace, const std::string& path) {
    QTimer poll;
    QObject::connect(&poll, &QTimer::timeout, &window, [&] {
        const QString& error =
            workspace.runner.error().isEmpty() ? workspace.check.error() : workspace.runner.error();
        if (!error.isEmpty()) {
            QApplication::exit(complain(error.toStdString(), exitBadInput));
        } else if (window.isSettled()) {
            QApplication::exit(saveScreenshot(window, path));
        }
    });
    poll.start(20);
    return QApplication::exec();
}

void arrange(ui::MainWindow& window, const Options& options) {
    if (options.isInteractive()) {
        window.resize(preferredSize.boundedTo(window.screen()->availableSize()));
        window.applyLayout(ui::rememberedLayout());
    } else {
        window.resize(preferredSize);
    }
    const bool isSized = options.width > 0;
    if (isSized) {
        window.setWindowState(Qt::WindowNoState);
        window.resize(options.width, options.height);
    }
    if (options.presents) {
        window.presenter().start(isSized || !options.isInteractive() ? window.size() : QSize());
    }
}

/// Throws InputError.
void begin(ui::MainWindow& window, ui::Workspace& workspace, const Options& options) {
    if (options.lesson.empty()) {
        load(workspace, options);
    } else {
        beginLesson(*workspace.lesson, options);
    }
    if (options.checksWithPackets) {
        window.checkWithPackets();
    } else if (!options.against.empty()) {
        workspace.navigation.show(ui::Tab::Compare);
    }
    workspace.navigation.showNamed(options.tab);
}

/// Work is restored unasked only where it takes the place of nothing that was asked for.
void recoverWork(ui::FileMenu& menu, const ui::Document& document, const Options& options) {
    const cli::PlayOptions& play = options.play;
    const bool asksForChanges = !play.overrides.empty() || !play.presets.empty() || play.runs ||
                                options.job > 0 || !options.against.empty() || options.checksWithPackets ||
                                !options.lesson.empty();
    if (asksForChanges || (!play.file.empty() && document.filePath().isEmpty())) {
        menu.mentionAbandonedWork();
    } else {
        menu.restore(QString(document.filePath()));
    }
}

int runForScreenshot(const Options& options) {
    // A screenshot looks the same whoever takes it.
    ui::applyTheme(options.theme == "dark" ? ui::ThemeKind::Dark : ui::ThemeKind::Light);
    ui::Workspace workspace;
    ui::MainWindow window(workspace);
    arrange(window, options);
    begin(window, workspace, options);
    window.show();
    return runUntilScreenshot(window, workspace, options.screenshot);
}

int runForUser(const Options& options) {
    const bool dark = options.theme.empty() ? ui::prefersDarkTheme() : options.theme == "dark";
    ui::applyTheme(dark ? ui::ThemeKind::Dark : ui::ThemeKind::Light);
    ui::Workspace workspace;
    ui::Autosave autosave(workspace.document);
    ui::MainWindow window(workspace);
    window.fileMenu().offerRestoring(autosave);
    arrange(window, options);
    try {
        begin(window, workspace, options);
        recoverWork(window.fileMenu(), workspace.document, options);
    } catch (const InputError& error) {
        complain(error.what(), exitBadInput);
        window.showProblem(QString::fromUtf8(error.what()));
    }
    window.show();
    if (!workspace.document.filePath().isEmpty()) {
        ui::rememberFile(workspace.document.filePath());
    }
    const int status = QApplication::exec();
    autosave.discard();
    ui::rememberLayout(window.currentLayout());
    return status;
}

} // namespace
} // namespace stallscope::window

int main(int argc, char** argv) {
    using namespace stallscope::window;
    try {
        const auto parsed = parseOptions(argc, argv);
        if (const int* status = std::get_if<int>(&parsed)) {
            return *status;
        }
        const auto& options = std::get<Options>(parsed);
        if (!hasDisplay() && options.isInteractive()) {
            return complain("there is no display; use stallscope-cli, --screenshot or --report", exitFailure);
        }
        if (!hasDisplay() || !options.report.empty()) {
            qputenv("QT_QPA_PLATFORM", "offscreen");
        }
        int argumentsForQt = 1;
        const QApplication application(argumentsForQt, argv);
        // Qt has adopted the user's locale, and numbers must read the same as on the command line.
        std::setlocale(LC_NUMERIC, "C");
        QApplication::setApplicationName("Stallscope");
        if (options.report.empty()) {
            return options.isInteractive() ? runForUser(options) : runForScreenshot(options);
        }
        writeReport(options);
        return 0;
    } catch (const stallscope::InputError& error) {
        return complain(error.what(), exitBadInput);
    } catch (const std::exception& error) {
        return complain(error.what(), exitFailure);
    }
}
