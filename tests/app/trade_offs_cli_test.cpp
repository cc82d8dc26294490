#include "tests/support/checks.h"

#include "tests/support/program_run.h"

#include <QFile>
#include <QJsonArray>
#include <QTemporaryDir>

namespace stallscope::test {
namespace {

/// Takes its arguments in one string, parted by spaces, and then those that may have spaces.
struct TradeOffCall : ProgramRun {
    explicit TradeOffCall(const QString& line, const QStringList& more = {}, const QByteArray& input = {})
        : ProgramRun(CLI_PROGRAM, line.split(' ') + more, input) {}
};

/// Twelve points, of which the three with 64 GPUs in the job and 16 in the fabric cannot run.
const QString smallSweep =
    "sweep --runs 3 --set fabric.gpus=16 --vary jobs.0.gpus=4,12,16,64 --vary loss.rate=0,1e-5,1%";

TradeOffCall simulateShardIn(const QTemporaryDir& folder, const QString& shard,
                             const QString& sweep = smallSweep) {
    return TradeOffCall(sweep + " --shard " + shard, {"--dir", folder.path()});
}

QByteArray bytesOfFile(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

void replaceFile(const QString& path, const QByteArray& bytes) {
    QFile file(path);
    QVERIFY(file.open(QIODevice::WriteOnly) && file.write(bytes) == bytes.size());
}

} // namespace

class TradeOffsCliTest : public QObject {
    Q_OBJECT

private slots:
    static void compareSetsBothOrOnlyB() {
        const QString line = "compare --runs 4 --set fabric.gpus=64 --set-b fabric.oversubscription=2";
        const TradeOffCall call(line + " --json");
        QCOMPARE(call["inputs"].toArray().size(), 1);
        QCOMPARE(call["inputs"][0]["b"].toString(), "2:1");
        QCOMPARE(call["paired"]["pairs"].toInt(), 4);
        // Two leaves lose 16 uplinks each.
        QCOMPARE(call["fabric"]["cables"]["change"].toInt(), -32);
        const TradeOffCall alone("run --runs 4 --set fabric.gpus=64 --set fabric.oversubscription=2 --json");
        QCOMPARE(call["figures"]["jct_s"]["b"], alone["jobs"][0]["jct_s"]["mean"]);
        VERIFY_CONTAINS(TradeOffCall(line).output.toStdString(), "64 fewer transceivers");
    }

    static void compareReadsTwoFiles() {
        const QTemporaryDir folder;
        replaceFile(folder.filePath("b.json"), "{\"seed\": 2}");
        const TradeOffCall call("compare --runs 2 --json -", {folder.filePath("b.json")},
                                "{\"loss.rate\": 1}");
        QCOMPARE(call["same_seed"], QJsonValue(false));
        QCOMPARE(call["better"].toString(), "b");
        QVERIFY(call["paired"].isNull() && call["figures"]["jct_s"]["a"].isNull());
    }

    static void sweepWritesEveryPoint() {
        const TradeOffCall csv(smallSweep);
        QCOMPARE(csv.status, 0);
        QCOMPARE(csv.output.count('\n'), 13);
        QVERIFY(csv.output.startsWith("jobs.0.gpus,loss.rate,slowdown,slowdown_low,slowdown_high,"));
        VERIFY_CONTAINS(csv.errors, "3 of 12 points cannot run");
        const QJsonValue points = TradeOffCall(smallSweep + " --json")["points"];
        QVERIFY(points[3]["problem"].isString() && points[3]["jct_s"].isNull());
        QCOMPARE(points[6]["at"]["loss.rate"].toDouble(), 1e-5);
        const TradeOffCall alone("run --runs 3 --set fabric.gpus=16 --set loss.rate=1e-5 --json");
        QCOMPARE(points[6]["jct_s"], alone["jobs"][0]["jct_s"]["mean"]);
    }

    static void shardsMergeToTheSameBytesOnEitherEngine() {
        const QString packets =
            "sweep --engine packet --max-seconds 5 --runs 2 --set fabric.gpus=16 --set jobs.0.steps=1 "
            "--vary jobs.0.collectives.0.bytes=64KiB,1MiB,1TiB --vary transport.pfc";
        for (const QString& sweep : {smallSweep, packets}) {
            const QTemporaryDir folder;
            // More shards than the second sweep has points.
            for (int shard = 7; shard > 0; --shard) {
                QCOMPARE(simulateShardIn(folder, QString("%1/7").arg(shard), sweep + " --threads 1").status,
                         0);
            }
            QCOMPARE(TradeOffCall("merge", {folder.path()}).output, TradeOffCall(sweep).output);
            QCOMPARE(TradeOffCall("merge --json", {folder.path()}).output,
                     TradeOffCall(sweep + " --json").output);
        }
        const QJsonValue points = TradeOffCall(packets + " --json")["points"];
        QVERIFY(points[0]["jct_s"].toDouble() > 0);
        VERIFY_CONTAINS(points[2]["problem"].toString().toStdString(), "packet engine");
    }

    static void aShardResumesFromWhereverItWasCutOff() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("shard-1-of-1.jsonl");
        const QString inOrder = smallSweep + " --threads 1";
        simulateShardIn(folder, "1/1", inOrder);
        const QByteArray whole = bytesOfFile(path);
        const qsizetype heading = whole.indexOf('\n');
        for (const qsizetype length :
             {qsizetype{0}, qsizetype{5}, heading, heading + 1, heading + 20, whole.size() - 1}) {
            replaceFile(path, whole.first(length));
            QCOMPARE(TradeOffCall("merge", {path}).status, 2);
            const TradeOffCall resumed = simulateShardIn(folder, "1/1", inOrder);
            QCOMPARE(bytesOfFile(path), whole);
            QCOMPARE(resumed.errors.find("already has 11 of 12") != std::string::npos,
                     length == whole.size() - 1);
        }
    }

    static void aKilledShardKeepsItsPoints() {
        const QTemporaryDir folder;
        const QString sweep = "sweep --runs 10 --vary seed=1..40@40";
        const QString path = folder.filePath("shard-1-of-1.jsonl");
        QProcess program;
        program.start(CLI_PROGRAM, sweep.split(' ') + QStringList{"--threads", "1", "--shard", "1/1", "--dir",
                                                                  folder.path()});
        QVERIFY(QTest::qWaitFor([&] { return bytesOfFile(path).count('\n') >= 2; }, 60000));
        program.kill();
        QVERIFY(program.waitForFinished(60000));
        VERIFY_CONTAINS(simulateShardIn(folder, "1/1", sweep).errors, "already has");
        QCOMPARE(bytesOfFile(path).count('\n'), 41);
        QCOMPARE(TradeOffCall("merge", {path}).output, TradeOffCall(sweep).output);
    }

    static void mergeNamesEveryBadShard() {
        const QTemporaryDir folder;
        for (const char* shard : {"1/8", "3/8", "8/8"}) {
            simulateShardIn(folder, shard);
        }
        simulateShardIn(folder, "2/8", smallSweep + " --set seed=9");
        simulateShardIn(folder, "1/2");
        const QString last = folder.filePath("shard-8-of-8.jsonl");
        replaceFile(last, bytesOfFile(last).chopped(3));
        replaceFile(folder.filePath("shard-notes.jsonl"), "{}\n");
        const TradeOffCall call("merge", {folder.path()});
        QCOMPARE(call.status, 2);
        QVERIFY(call.output.isEmpty());
        for (const char* part :
             {"shards 2,4-7 of 8 are missing", "shard 8 of 8 is unfinished",
              "shard-2-of-8.jsonl belongs to another sweep: its seed is 9, not 1",
              "shard-1-of-2.jsonl belongs to another sweep: its number of shards is 2, not 8",
              "shard-notes.jsonl: is not a shard"}) {
            VERIFY_CONTAINS(call.errors, part);
        }
    }

    static void anEditedShardIsReadRightOrRefused() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("shard-1-of-1.jsonl");
        simulateShardIn(folder, "1/1");
        const QByteArray written = bytesOfFile(path);
        replaceFile(path, QByteArray(written).replace("\n", "\r\n \r\n"));
        QCOMPARE(TradeOffCall("merge", {path}).output, TradeOffCall(smallSweep).output);
        for (const auto& [before, after, reason] :
             {std::array{R"("flow")", R"("Packet")", "neither flow nor packet"},
              std::array{R"("point":1,)", R"("point":1.5,)", "1.5 is not a count"},
              std::array{R"("job":0)", R"("job":-1)", "-1 is not a count"}}) {
            replaceFile(path, QByteArray(written).replace(before, after));
            const TradeOffCall call("merge", {path});
            QCOMPARE(call.status, 2);
            VERIFY_CONTAINS(call.errors, reason);
        }
    }

    static void aFileThatIsNotTheShardsIsLeftAlone() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("shard-1-of-2.jsonl");
        simulateShardIn(folder, "1/2", smallSweep + " --set routing.qps=2");
        const QByteArray foreign = bytesOfFile(path);
        QFile::remove(path);
        simulateShardIn(folder, "1/2");
        const QByteArray damaged = bytesOfFile(path).replace("\"point\"", "\"pint\"");
        for (const auto& [bytes, reason] :
             {std::pair(foreign, "its routing.qps is 2, not 1"), std::pair(damaged, "line 2"),
              std::pair(QByteArray("notes"), "not a shard")}) {
            replaceFile(path, bytes);
            const TradeOffCall call = simulateShardIn(folder, "1/2");
            QCOMPARE(call.status, 2);
            VERIFY_CONTAINS(call.errors, reason);
            QCOMPARE(bytesOfFile(path), bytes);
        }
    }

    static void budgetIsInTheScenariosUnit() {
        const QString line =
            "budget --preset textbook --max-stall-probability 50% --set fabric.gpus=16 --set loss.per=packet "
            "--set jobs.0.collectives.0.bytes=1MiB";
        const TradeOffCall call(line + " --json");
        // Two nodes, eight rings, 30 phases, and two packets in a message.
        VERIFY_NEAR(call["loss_rate"].toDouble(), std::log(2) / (2 * 8 * 30 * 2), 0.025);
        QCOMPARE(call["loss_rate"], call["units"]["per_packet"]["loss_rate"]);
        QCOMPARE(call["transports"][3]["protocol"].toString(), "tcp");
        QVERIFY(call["max_slowdown"].isNull());
        VERIFY_CONTAINS(TradeOffCall(line).output.toStdString(), "To keep stall probability under 50%");
    }

    static void stacksAndTuneAnswerInBothForms() {
        const QString small =
            " --runs 2 --set fabric.gpus=16 --set jobs.0.collectives.0.bytes=1MiB --preset mrc";
        const TradeOffCall stacks("stacks --json" + small);
        QCOMPARE(stacks["stacks"].toArray().size(), 7);
        QVERIFY(stacks["stacks"][4]["is_own"].toBool());
        VERIFY_NEAR(stacks["target_goodput"].toDouble(), 1 / 1.01, 1e-6);
        VERIFY_CONTAINS(TradeOffCall("stacks" + small).output.toStdString(), "MRC (yours)");
        QCOMPARE(TradeOffCall("tune --json" + small)["settings"]["nccl_ib_retry_cnt"]["value"].toInt(), 7);
        VERIFY_CONTAINS(TradeOffCall("tune" + small).output.toStdString(), "This stack has no PFC.");
    }

    static void badInputExitsWithTwoAndNamesIt() {
        for (const auto& [line, name] : std::vector<std::pair<QString, std::string>>{
                 {"compare", "--set-b"},
                 {"compare - -", "standard input"},
                 {"compare --set-b loss.rate=2", "B: loss.rate"},
                 {"sweep", "--vary"},
                 {"sweep --vary fabric.gpu", "fabric.gpus"},
                 {"sweep --vary seed --vary seed", "twice"},
                 {"sweep --vary seed --vary loss.rate --vary fabric.gpus", "one or two"},
                 {"sweep --vary seed --shard 0/2 --dir shards", "from 1 to N"},
                 {"sweep --vary seed --shard 1/2", "--dir"},
                 {"merge missing.jsonl", "missing.jsonl"},
                 {"budget --max-slowdown 0", "--max-slowdown"},
                 {"budget --max-stall-probability 100%", "--max-stall-probability"},
                 {"budget --job 1", "--job"},
                 {"stacks --max-slowdown 0", "--max-slowdown"},
                 {"tune --job 1", "--job"}}) {
            const TradeOffCall call(line);
            QCOMPARE(call.status, 2);
            QVERIFY(call.output.isEmpty());
            VERIFY_CONTAINS(call.errors, name);
        }
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::TradeOffsCliTest)
#include "trade_offs_cli_test.moc"
