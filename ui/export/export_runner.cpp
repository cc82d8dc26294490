#include "ui/export/export_runner.h"

#include "core/base/cancellation.h"
#include "ui/state/output_file.h"
#include "ui/state/qt_text.h"

#include <QFileInfo>

namespace stallscope::ui {

void ExportRunner::start(const QString& path, Work work) {
    cancel();
    std::shared_ptr<OutputFile> file;
    try {
        file = std::make_shared<OutputFile>(path);
    } catch (const std::runtime_error& error) {
        fail(error);
        return;
    }
    isRunning_ = true;
    const QString writing = tr("Writing %1").arg(QFileInfo(path).fileName());
    emit progressed(writing + "…");
    worker_.replace([this, path, file, writing, work = std::move(work)](const std::stop_token& stop) {
        const auto sink = [&](std::string_view text) {
            throwIfStopped(stop);
            file->write(text);
        };
        const auto tell = [&](double /*share*/, const std::string& doing) {
            post(stop,
                 [this, message = writing + ": " + toQString(doing) + "…"] { emit progressed(message); });
        };
        try {
            post(stop, [this, path, file, finish = work(sink, tell, stop)] {
                if (finish) {
                    file->write(finish());
                }
                file->commit();
                isRunning_ = false;
                emit saved(path);
            });
        } catch (const std::exception&) {
            post(stop, [problem = std::current_exception()] { std::rethrow_exception(problem); });
        }
    });
}

void ExportRunner::cancel() {
    worker_.replace({});
    isRunning_ = false;
}

void ExportRunner::post(const std::stop_token& stop, const std::function<void()>& action) {
    const auto guarded = [this, stop, action] {
        try {
            if (!stop.stop_requested()) {
                action();
            }
        } catch (const std::exception& error) {
            fail(error);
        }
    };
    QMetaObject::invokeMethod(this, guarded, Qt::QueuedConnection);
}

void ExportRunner::fail(const std::exception& error) {
    isRunning_ = false;
    emit failed(tr("Not exported. %1").arg(QString::fromUtf8(error.what())));
}

} // namespace stallscope::ui
