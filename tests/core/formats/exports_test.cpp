#include "tests/support/any_scenario.h"

#include "core/base/text_file.h"
#include "core/formats/chrome_trace.h"
#include "core/formats/samples_csv.h"
#include "core/formats/scenario_listing.h"
#include "core/formats/scenario_schema.h"
#include "core/scenario/json/scenario_json.h"
#include "tests/support/scenarios.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace stallscope::test {
namespace {

/// Fields by the names of their columns. No field may hold a comma.
using CsvRow = QMap<QString, QString>;

std::string samplesText(const Result& result, SampleKind kind) {
    std::string text;
    writeSamples(result, kind, [&](std::string_view piece) { text += piece; });
    return text;
}

QList<CsvRow> sampleRows(const Result& result, SampleKind kind, const QString& job = "0") {
    QStringList lines = QString::fromStdString(samplesText(result, kind)).split('\n', Qt::SkipEmptyParts);
    const QStringList columns = lines.takeFirst().split(',');
    QList<CsvRow> rows;
    for (const QString& line : lines) {
        const QStringList fields = line.split(',');
        if (fields.size() != columns.size()) {
            throw std::runtime_error("a row does not match the header: " + line.toStdString());
        }
        CsvRow row;
        for (qsizetype at = 0; at < columns.size(); ++at) {
            row[columns[at]] = fields[at];
        }
        if (row["job"] == job) {
            rows << row;
        }
    }
    return rows;
}

double weightedSum(const QList<CsvRow>& rows, const QString& column) {
    double sum = 0;
    for (const CsvRow& row : rows) {
        sum += row["weight"].toDouble() * row[column].toDouble();
    }
    return sum;
}

QJsonDocument traceDocument(const StepTrace& trace, const Scenario& scenario = {}) {
    QByteArray text;
    writeChromeTrace(trace, scenario, 0, [&](std::string_view piece) { text += QByteArrayView(piece); });
    return QJsonDocument::fromJson(text);
}

QList<QJsonObject> traceEventsOf(const QJsonDocument& document, const QString& key, const QString& value) {
    QList<QJsonObject> events;
    for (const auto event : document["traceEvents"].toArray()) {
        if (event.toObject().value(key) == value) {
            events << event.toObject();
        }
    }
    return events;
}

/// As Perfetto reads it: threads by their ids alone, and times cut down to nanoseconds.
bool slicesNest(const QJsonDocument& document) {
    std::map<int, std::vector<qint64>> openEnds;
    std::map<int, int> processOf;
    for (const QJsonObject& slice : traceEventsOf(document, "ph", "X")) {
        const auto begin = static_cast<qint64>(slice["ts"].toDouble() * 1000);
        const qint64 end = begin + static_cast<qint64>(slice["dur"].toDouble() * 1000);
        std::vector<qint64>& ends = openEnds[slice["tid"].toInt()];
        std::erase_if(ends, [&](qint64 open) { return open <= begin; });
        const int process = slice["pid"].toInt();
        if ((!ends.empty() && end > ends.back()) ||
            processOf.emplace(slice["tid"].toInt(), process).first->second != process) {
            return false;
        }
        ends.push_back(end);
    }
    return !openEnds.empty();
}

/// Runs of spaces become one, as when text is copied from a PDF.
Scenario copiedFromPrint(const std::vector<std::string>& lines) {
    QStringList copied;
    for (const std::string& line : lines) {
        copied << QString::fromLatin1(line).simplified();
    }
    return parseScenario(copied.join('\n').toStdString());
}

} // namespace

class ExportsTest : public QObject {
    Q_OBJECT

private slots:
    static void samplesOfAFixedStepAreItsTime() {
        // 500 MB at 50 GB/s take 10 ms, after 5 ms of compute.
        const auto result = runStudy(
            withCollective(bareScenario({"fabric.gpus=4; runs=3; jobs.0.steps=7; jobs.0.compute_ms=5"}),
                           shiftBy(1, Bytes{500'000'000})));
        VERIFY_NEAR(weightedSum(sampleRows(*result, SampleKind::Steps), "step_us"), 15'000, 1e-3);
        const QList<CsvRow> runs = sampleRows(*result, SampleKind::Jobs);
        QCOMPARE(runs.size(), 3);
        QCOMPARE(runs[2]["run"], "2");
        VERIFY_NEAR(weightedSum(runs, "jct_s"), 7 * 0.015, 1e-3);
        const QList<CsvRow> ranks = sampleRows(*result, SampleKind::Ranks);
        QCOMPARE(ranks.size(), 7 * 4);
        QCOMPARE(ranks.back()["step"] + ' ' + ranks.back()["rank"], "6 3");
        VERIFY_NEAR(weightedSum(ranks, "compute_us"), 4 * 5'000, 1e-3);
        VERIFY_NEAR(weightedSum(ranks, "send_us"), 4 * 10'000, 1e-3);
    }

    static void weightsGiveTheResultsMeans() {
        const auto result = runStudy(defaultsWith({"runs=30; loss.rate=1e-7; transport.timeout_us=4 s; "
                                                   "jobs.1.workload=inference; jobs.1.name=chat"}));
        const JobResult& training = result->jobs[0];
        VERIFY_NEAR(weightedSum(sampleRows(*result, SampleKind::Steps), "step_us"),
                    1e6 * training.stepTime.mean(), 1e-9);
        VERIFY_NEAR(weightedSum(sampleRows(*result, SampleKind::Jobs), "jct_s"), training.jct.mean(), 1e-9);
        VERIFY_NEAR(weightedSum(sampleRows(*result, SampleKind::Steps, "1"), "step_us"),
                    1e6 * result->jobs[1].stepTime.mean(), 1e-9);
        QVERIFY(sampleRows(*result, SampleKind::Jobs, "1").isEmpty());
        VERIFY_CONTAINS(whyNoSamples(result->jobs[1], SampleKind::Jobs), "serves requests");
        QCOMPARE(whyNoSamples(training, SampleKind::Jobs), "");
    }

    static void aNameIsNoFormula() {
        Scenario scenario = bareScenario({"runs=1; fabric.gpus=2"});
        scenario.jobs[0].name = "=1+1,\"x\"";
        const auto result = runStudy(scenario);
        for (const SampleKind kind : {SampleKind::Steps, SampleKind::Jobs, SampleKind::Ranks}) {
            VERIFY_CONTAINS(samplesText(*result, kind), "\n0,\"'=1+1,\"\"x\"\"\",0,");
        }
    }

    static void aTraceHasRanksLossesAndThePath() {
        const StepTrace trace{
            .duration = Seconds{0.004},
            .gpus = {8, 9},
            .segments = {{"compute", Activity::Compute, false, {0, 0}, {0.002F, 0.003F}},
                         {"all-reduce", Activity::Communicate, true, {0.001F, 0.001F}, {0.004F, 0.004F}},
                         {"barrier", Activity::Wait, false, {0.002F, 0.004F}, {0.004F, 0.004F}}},
            .lossMarks = {{1, 0, Seconds{0.0015}, Seconds{0.001}}},
            .criticalPath = {{Activity::Compute, 1, 1, {}, Seconds{0.004}, "gpu9 \"computes\""}}};
        Scenario scenario;
        scenario.name = "\"}\\\n";
        const QJsonDocument document = traceDocument(trace, scenario);
        QCOMPARE(document["otherData"]["scenario"].toString().toStdString(), scenario.name);
        QVERIFY(slicesNest(document));

        const QList<QJsonObject> processes = traceEventsOf(document, "name", "process_name");
        QCOMPARE(processes.size(), 3);
        QCOMPARE(processes[0]["args"]["name"], "critical path");
        QCOMPARE(processes[2]["args"]["name"], "rank 1 (gpu9)");
        QCOMPARE(traceEventsOf(document, "name", "gpu9 \"computes\"").at(0)["pid"], processes[0]["pid"]);
        const QJsonObject compute = traceEventsOf(document, "name", "compute").at(1);
        const QJsonObject collective = traceEventsOf(document, "name", "all-reduce").at(1);
        QCOMPARE(collective["ts"], 1000);
        QCOMPARE(collective["dur"], 3000);
        QCOMPARE(collective["pid"], compute["pid"]);
        QVERIFY(collective["tid"] != compute["tid"]);
        QCOMPARE(traceEventsOf(document, "name", "barrier").size(), 1);
        const QJsonObject loss = traceEventsOf(document, "ph", "i").at(0);
        QCOMPARE(loss["tid"], compute["tid"]);
        QCOMPARE(loss["ts"], 1500);
        QCOMPARE(loss["args"]["delay_us"], 1000);
    }

    static void slicesNestWhateverTheSegments() {
        QVERIFY(holds([] {
            StepTrace trace{.gpus = {0}};
            for (int segment = anyOf(1, 12); segment > 0; --segment) {
                const int begin = anyOf(0, 20);
                const auto at = [](int tick) { return static_cast<float>(tick) * 1.003e-6F; };
                trace.segments.push_back(
                    {"p", Activity::Compute, anyOf(0, 1) == 1, {at(begin)}, {at(begin + anyOf(1, 9))}});
            }
            const QJsonDocument document = traceDocument(trace);
            RC_ASSERT(slicesNest(document));
            RC_ASSERT(traceEventsOf(document, "ph", "X").size() == std::ssize(trace.segments));
        }));
    }

    static void aListingReadsBack() {
        QVERIFY(holds([] {
            Scenario scenario = anyScenario();
            scenario.name = "Größe  // \"x\"";
            const auto width = static_cast<std::size_t>(anyOf(60, 120));
            const std::vector<std::string> lines = listScenario(scenario, width);
            RC_ASSERT(
                std::ranges::all_of(lines, [&](const std::string& line) { return line.size() <= width; }));
            RC_ASSERT(copiedFromPrint(lines) == scenario);
        }));
    }

    static void aListingCutsOnlyNamesAndTheDescription() {
        Scenario scenario = defaultsWith({"jobs.0.gpu_ids=200-255, 7, 0-3", "description=Left out"});
        scenario.jobs[0].name = QString(300, u'ü').toStdString();
        Scenario copy = copiedFromPrint(listScenario(scenario, 80));
        QVERIFY(copy.jobs[0].name.starts_with("üüü") && copy.jobs[0].name.ends_with("ü..."));
        copy.jobs[0].name = scenario.jobs[0].name;
        copy.description = scenario.description;
        QVERIFY(copy == scenario);
    }

    static void theSchemaInTheDocsIsCurrent() {
        QVERIFY2(readTextFile(STALLSCOPE_SOURCE_DIR "/docs/scenario.schema.json", "schema") ==
                     scenarioSchema(),
                 "run: stallscope-cli schema > docs/scenario.schema.json");
        QCOMPARE(parseScenario(R"({"$schema": "scenario.schema.json", "runs": 3})").runs, 3);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::ExportsTest)
#include "exports_test.moc"
