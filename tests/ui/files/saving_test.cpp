#include "core/imports/opened_file.h"
#include "tests/ui/window_driver.h"

#include "core/base/text_file.h"
#include "core/scenario/json/scenario_json.h"
#include "tests/support/checks.h"
#include "tests/support/program_run.h"
#include "ui/files/autosave.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace stallscope::ui {
namespace {

using Save = std::function<void(const QString& path)>;

constexpr int refusedStatus = 3;
constexpr auto oldText = "the old file";

/// Writing past this many bytes fails as on a full disk, or kills the process if it does not ignore the
/// signal.
void limitFileSize() {
    const rlimit size{100, 100};
    const rlimit noCoreDump{0, 0};
    setrlimit(RLIMIT_FSIZE, &size);
    setrlimit(RLIMIT_CORE, &noCoreDump);
}

/// Saves in a child process under some hardship, and gives what waitpid tells of it.
int statusOfSaving(const Save& save, const QString& path, void (*restriction)()) {
    const pid_t child = fork();
    if (child == 0) {
        restriction();
        try {
            save(path);
        } catch (const std::runtime_error& error) {
            const QString message = error.what();
            const bool namesCause =
                message.endsWith("File too large") || message.endsWith("Permission denied");
            _exit(message.contains(path + ": cannot be saved: ") && namesCause ? refusedStatus : 1);
        }
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

std::string textOf(const QString& path) {
    return readTextFile(path.toStdString(), "test");
}

} // namespace

class SavingTest : public QObject {
    Q_OBJECT

    /// As the window saves, and as the command line does.
    const std::array<Save, 2> saves_{
        [](const QString& path) { Document().saveAs(path); },
        [](const QString& path) { saveTextFile(path.toStdString(), scenarioToJson({})); }};

private slots:
    void aFullDiskLeavesTheOldFileAndNoOther() {
        for (const Save& save : saves_) {
            const TestFolder folder;
            const QString path = folder.write("design.json", oldText);
            const int status = statusOfSaving(save, path, [] {
                std::signal(SIGXFSZ, SIG_IGN);
                limitFileSize();
            });
            QVERIFY(WIFEXITED(status) && WEXITSTATUS(status) == refusedStatus);
            QCOMPARE(textOf(path), oldText);
            QCOMPARE(QDir(folder.path()).entryList(QDir::Files | QDir::Hidden), QStringList{"design.json"});
        }
    }

    void aKillDuringTheSaveLeavesTheOldFile() {
        for (const Save& save : saves_) {
            const TestFolder folder;
            const QString path = folder.write("design.json", oldText);
            const int status = statusOfSaving(save, path, limitFileSize);
            QVERIFY(WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ);
            QCOMPARE(textOf(path), oldText);
            save(path);
            QVERIFY(openFile(path.toStdString()).scenario == Scenario{});
        }
    }

    void aReadOnlyFolderLeavesTheOldFile() {
        using std::filesystem::perms;
        for (const Save& save : saves_) {
            const TestFolder folder;
            const QString path = folder.write("design.json", oldText);
            std::filesystem::permissions(path.toStdString(), perms{0666});
            std::filesystem::permissions(folder.path().toStdString(), perms{0555});
            const int status = statusOfSaving(save, path, [] {
                // Root may write anywhere.
                constexpr uid_t nobody = 65534;
                if (geteuid() == 0 && setuid(nobody) != 0) {
                    _exit(1);
                }
            });
            std::filesystem::permissions(folder.path().toStdString(), perms::owner_all);
            QVERIFY(WIFEXITED(status) && WEXITSTATUS(status) == refusedStatus);
            QCOMPARE(textOf(path), oldText);
        }
    }

    void aLinkIsFollowedAndAFolderIsRefused() {
        for (const Save& save : saves_) {
            const TestFolder folder;
            const QString path = folder.write("design.json", oldText);
            QVERIFY(QFile::link(path, folder.filePath("link.json")));
            save(folder.filePath("link.json"));
            QCOMPARE(textOf(path), scenarioToJson({}));
            VERIFY_CONTAINS(test::refusalOf([&] { save(folder.path()); }),
                            "it is a folder, a device or a pipe");
        }
    }

    static void aScreenshotReplacesNoPipe() {
        const TestFolder folder;
        const QString pipe = folder.filePath("pipe.png");
        QCOMPARE(mkfifo(qPrintable(pipe), 0600), 0);
        const test::ProgramRun refused(WINDOW_PROGRAM, {"--runs", "2", "--screenshot", pipe});
        QCOMPARE(refused.status, 1);
        VERIFY_CONTAINS(refused.errors, "a device or a pipe");
        QVERIFY(std::filesystem::is_fifo(pipe.toStdString()));
    }

    static void unsavedWorkOfVersion1IsRestored() {
        const TestFolder folder;
        folder.write("copy.json", textOf(STALLSCOPE_SOURCE_DIR "/tests/saved/version-1/unsaved-work.json"));
        Document document;
        QVERIFY(Autosave(document, folder.path()).restore());
        QCOMPARE(document.filePath(), "design.json");
        QCOMPARE(document.scenario().fabric.gpus, 512);
        document.undoStack().undo();
        QCOMPARE(document.scenario().fabric.gpus, 256);
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::SavingTest)
#include "saving_test.moc"
