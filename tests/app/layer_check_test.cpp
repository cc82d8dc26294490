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
        QCOMPARE(checkInclude("core/base", "\"core/transport/wire.h\""), 1);
        QCOMPARE(checkInclude("core/study", "\"ui/theme/theme.h\""), 1);
        QCOMPARE(checkInclude("core/study/summary", "\"core/study/result.h\""), 0);
        QCOMPARE(checkInclude("core/unlisted", "\"core/base/units.h\""), 1);
    }

    static void theEnginesShareOnlyWhatLiesBelowBoth() {
        QCOMPARE(checkInclude("core/packet/nic", "\"core/transport/dcqcn.h\""), 0);
        QCOMPARE(checkInclude("core/packet", "\"core/flow/fluid/max_min.h\""), 1);
        QCOMPARE(checkInclude("core/flow", "\"core/packet/state/packet.h\""), 1);
        QCOMPARE(checkInclude("core/run", "\"core/flow/fluid/congestion.h\""), 1);
    }

    static void ratesComeBeforeSteps() {
        QCOMPARE(checkInclude("core/flow/step", "\"core/flow/rates/job_rates.h\""), 0);
        QCOMPARE(checkInclude("core/flow/rates", "\"core/flow/step/step_simulator.h\""), 1);
    }

    static void tabsKeepApart() {
        QCOMPARE(checkInclude("ui/tabs/sweep", "\"ui/tabs/sweep/contour.h\""), 0);
        QCOMPARE(checkInclude("ui/tabs/sweep", "\"ui/tabs/timeline/timeline_chart.h\""), 1);
    }

    static void qtKeepsToItsPlace() {
        QCOMPARE(checkInclude("ui/plot", "<QLineSeries>"), 0);
        QCOMPARE(checkInclude("ui/tabs/overview", "<QLineSeries>"), 1);
        QCOMPARE(checkInclude("core/flow", "<QString>"), 1);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::LayerCheckTest)
#include "layer_check_test.moc"
