#pragma once

#include <QJsonDocument>
#include <QJsonValue>
#include <QProcess>

#include <string>

namespace stallscope::test {

/// A program run to its end, with no display.
struct ProgramRun {
    ProgramRun(const QString& program, const QStringList& arguments, const QByteArray& input = {}) {
        QProcess process;
        QProcessEnvironment noDisplay = QProcessEnvironment::systemEnvironment();
        noDisplay.remove("DISPLAY");
        noDisplay.remove("WAYLAND_DISPLAY");
        noDisplay.remove("QT_QPA_PLATFORM");
        process.setProcessEnvironment(noDisplay);
        process.start(program, arguments);
        process.write(input);
        process.closeWriteChannel();
        if (process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit) {
            status = process.exitCode();
        }
        output = process.readAllStandardOutput();
        errors = process.readAllStandardError().toStdString();
    }

    /// Of the output as a JSON object.
    QJsonValue operator[](const char* key) const { return QJsonDocument::fromJson(output)[key]; }

    int status = -1;
    QByteArray output;
    std::string errors;
};

} // namespace stallscope::test
