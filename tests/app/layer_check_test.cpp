#include "tests/support/checks.h"

#include <QDir>
#include <QFile>
#include <QProcess>
#include <QTemporaryDir>

namespace stallscope::test {
namespace {

/// The exit status of scripts/check-layers on a tree with one include.
int checkInclude(const QString& folder, const QByteArray& header) {
    const QTemporaryDir tree;
    QDir(tree.path()).mkpath(folder);
    QFile source(tree.filePath(folder + "/source.cpp"));
    if (!source.open(QIODevice::WriteOnly) || source.write("#include " + header + "\n") < 0 ||
        !source.flush()) {
        return -1;
    }
    return QProcess::execute(STALLSCOPE_SOURCE_DIR "/scripts/check-layers", {tree.path()});
}

} // namespace

class LayerCheckTest : public QObject {
    Q_OBJECT

private slots:
    static void includesPointOneWay() {
        QCOMPARE(checkInclude("core/flow", "\"core/base/units.h\""), 0);
        QCOMPARE(checkInclude("core/base", "\"core/flow/wire.h\""), 1);
        QCOMPARE(checkInclude("core/study", "\"ui/theme/theme.h\""), 1);
    }

    static void qtKeepsToItsPlace() {
        QCOMPARE(checkInclude("ui/charts", "<QLineSeries>"), 0);
        QCOMPARE(checkInclude("ui/panels", "<QLineSeries>"), 1);
        QCOMPARE(checkInclude("core/flow", "<QString>"), 1);
    }
};

} // namespace stallscope::test

QTEST_GUILESS_MAIN(stallscope::test::LayerCheckTest)
#include "layer_check_test.moc"
