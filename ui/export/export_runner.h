#pragma once

#include "core/base/text_file.h"
#include "ui/export/subject.h"
#include "ui/state/background_work.h"

#include <QObject>

namespace stallscope::ui {

class OutputFile;

/// Writes one file at a time in the background.
class ExportRunner : public QObject {
    Q_OBJECT

public:
    /// What is left to write, worked out on the UI thread.
    using Finish = std::function<QByteArray()>;
    /// Runs in the background, and may return nothing. The sink throws once the export is cancelled.
    using Work = std::function<Finish(const TextSink&, const ExportProgress&, const std::stop_token&)>;

    ExportRunner();

    /// Cancels any earlier export. A file at `path` stays as it is until the new one is complete.
    void start(const QString& path, Work work);
    void cancel() { work_.cancel(); }
    bool isRunning() const { return work_.isBusy(); }

signals:
    void progressed(const QString& message);
    void saved(const QString& path);
    void failed(const QString& message);

private:
    void complete(OutputFile& file, const Finish& finish, const QString& path);
    void fail(const QString& cause);

    BackgroundWork work_; ///< last, so that it has stopped before the rest goes
};

} // namespace stallscope::ui
