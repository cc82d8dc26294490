#include "ui/files/file_reader.h"

#include "core/imports/opened_file.h"

#include <QApplication>

#include <utility>

namespace stallscope::ui {
namespace {

constexpr std::chrono::milliseconds noticeableWait{200};

} // namespace

FileReader::FileReader(Take take) : take_(std::move(take)) {
    slowTimer_.setSingleShot(true);
    slowTimer_.setInterval(noticeableWait);
    connect(&slowTimer_, &QTimer::timeout, this, [this] {
        isSlow_ = true;
        emit becameSlow();
    });
    connect(&work_, &BackgroundWork::failed, this, [this](const QString& cause) {
        cancel();
        emit failed(cause);
    });
}

void FileReader::read(const QStringList& paths) {
    cancel();
    slowTimer_.start();
    work_.start([this, paths](const std::stop_token& stop) {
        std::vector<std::filesystem::path> files;
        for (const QString& path : paths) {
            files.emplace_back(path.toStdU16String());
        }
        return [this, paths, file = std::make_shared<const OpenedFile>(openFiles(files, stop))] {
            deliver(file, paths);
        };
    });
}

void FileReader::cancel() {
    work_.cancel();
    slowTimer_.stop();
    if (std::exchange(isSlow_, false)) {
        emit slowReadingEnded();
    }
}

void FileReader::deliver(const std::shared_ptr<const OpenedFile>& file, const QStringList& paths) {
    // A dialog that is open, such as Save As, is about the scenario as it is now.
    if (QApplication::activeModalWidget() != nullptr) {
        work_.start([this, file, paths](const std::stop_token& /*stop*/) {
            std::this_thread::sleep_for(noticeableWait);
            return [this, file, paths] { deliver(file, paths); };
        });
        return;
    }
    cancel();
    take_(file, paths);
}

} // namespace stallscope::ui
