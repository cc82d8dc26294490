#include "tests/support/checks.h"

#include "tests/support/program_run.h"

#include <QJsonArray>
#include <QJsonObject>

namespace stallscope::test {
namespace {

/// Takes its arguments in one string, parted by spaces.
struct DesignCall : ProgramRun {
    explicit DesignCall(const QString& line, const QByteArray& input = {})
        : ProgramRun(CLI_PROGRAM, line.split(' '), input) {}
};

const QString smallSearch = "design --runs 2 --set fabric.gpus=128 --vary oversubscription,stack";

} // namespace

class DesignCliTest : public QObject {
    Q_OBJECT

private slots:
    static void designsMeetTheTargetCheapestFirstAndCanBeRun() {
        const DesignCall call(smallSearch + " --set loss.rate=0 --max-slowdown 5% --json");
        QCOMPARE(call.status, 0);
        const QJsonArray designs = call["designs"].toArray();
        QVERIFY(!designs.isEmpty());
        double cost = 0;
        for (const auto& entry : designs) {
            const QJsonObject design = entry.toObject();
            QVERIFY(design["slowdown"].toDouble(1) <= 0.05 && design["cost"].toDouble() >= cost);
            cost = design["cost"].toDouble();
        }
        const QJsonObject best = designs.first().toObject();
        const DesignCall run("run - --json", QJsonDocument(best["scenario"].toObject()).toJson());
        QCOMPARE(run["fabric"]["cost"], best["cost"]);
        QCOMPARE(run["fabric"]["power_w"], best["power_w"]);
        QVERIFY(best["cost"].toDouble() < call["start"]["cost"].toDouble());
        QCOMPARE(call["sensitivity"].toArray().size(), 7);
    }

    static void noDesignIsNoError() {
        const DesignCall call(smallSearch);
        QCOMPARE(call.status, 0);
        QVERIFY(call.output.startsWith("No design is within 3%."));
        QCOMPARE(DesignCall(smallSearch + " --json")["designs"], QJsonValue(QJsonArray()));
    }

    static void badRequirementsAreNamed() {
        for (const auto& [line, message] : {std::pair("design --vary colour", "--vary: \"colour\""),
                                            {"design --max-slowdown soon", "--max-slowdown"},
                                            {"design --workload absent.json", "--workload"},
                                            {"design --set fabric.gpu=8", "fabric.gpus"},
                                            {"design --job 1", "there is no job 1"},
                                            {"shortlist absent.json", "absent.json"}}) {
            const DesignCall call(line);
            QCOMPARE(call.status, 2);
            VERIFY_CONTAINS(call.errors, message);
        }
    }

    static void theBillSumsToTheResultsCost() {
        const QList<QByteArray> lines = DesignCall("bill --csv").output.trimmed().split('\n');
        QCOMPARE(lines.size(), 7);
        double cost = 0;
        const DesignCall json("bill --json");
        for (const auto& line : json["lines"].toArray()) {
            cost += line.toObject()["cost"].toDouble();
        }
        QCOMPARE(cost, DesignCall("run --runs 1 --json")["fabric"]["cost"].toDouble());
    }

    static void everyRemedyHasItsCost() {
        const DesignCall call("diagnose --runs 2 --set fabric.gpus=64 --json");
        std::map<QString, QJsonValue> costs;
        for (const auto& remedy : call["remedies"].toArray()) {
            costs[remedy.toObject()["kind"].toString()] = remedy.toObject()["extra_cost"];
        }
        const double doubled =
            DesignCall("bill --set fabric.gpus=64 --set fabric.link_gbps=800 --json")["cost"].toDouble();
        QCOMPARE(costs.at("twice-the-bandwidth").toDouble(),
                 doubled - DesignCall("bill --set fabric.gpus=64 --json")["cost"].toDouble());
        QCOMPARE(costs.at("timeout"), QJsonValue(0));
    }

    static void aShortlistIsMadeReadAndCompared() {
        const QString thin = DesignCall("code --set fabric.oversubscription=4").output.trimmed();
        const DesignCall made("shortlist - " + thin + " --set fabric.gpus=64 --workload all-to-all --file",
                              "{}");
        QCOMPARE(made.status, 0);
        QCOMPARE(DesignCall("inspect - --json", made.output)["format"], "shortlist");
        const DesignCall compared("shortlist - --runs 2 --json", made.output);
        QCOMPARE(compared["designs"].toArray().size(), 2);
        QCOMPARE(compared["designs"][1]["workloads"][1]["name"], "All-to-all");
        QVERIFY(compared["designs"][1]["workloads"][1]["slowdown"].toDouble() >
                compared["designs"][0]["workloads"][1]["slowdown"].toDouble());
        VERIFY_CONTAINS(DesignCall("bill -", made.output).errors, "only its first design");
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::DesignCliTest)
#include "design_cli_test.moc"
