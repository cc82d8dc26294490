#include "core/imports/opened_file.h"
#include "tests/support/checks.h"
#include "tests/support/scenarios.h"

#include "core/base/text_file.h"
#include "core/formats/shard_merge.h"
#include "core/formats/sweep_json.h"
#include "core/lesson/lesson_json.h"
#include "core/scenario/code/scenario_code.h"
#include "core/scenario/json/scenario_json.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

// The files under tests/saved stay as they were written. A new format version adds a folder and a test.
namespace stallscope::test {
namespace {

const std::filesystem::path savedFiles = STALLSCOPE_SOURCE_DIR "/tests/saved";
const std::filesystem::path version1 = savedFiles / "version-1";

QJsonObject objectIn(std::string_view text) {
    return QJsonDocument::fromJson(QByteArrayView(text).toByteArray()).object();
}

/// The paths of the values in `old` that `now` lacks or has otherwise.
QStringList lostValues(const QJsonValue& old, const QJsonValue& now, const QString& path = {}) {
    QStringList lost;
    if (old.isObject()) {
        for (const QString& key : old.toObject().keys()) {
            lost << (key == "version" ? QStringList() : lostValues(old[key], now[key], path + "." + key));
        }
    } else if (old.isArray() && old.toArray().size() == now.toArray().size()) {
        for (qsizetype index = 0; index < old.toArray().size(); ++index) {
            lost << lostValues(old[index], now[index], path + "." + QString::number(index));
        }
    } else if (old != now) {
        lost << path;
    }
    return lost;
}

} // namespace

class SavedFilesTest : public QObject {
    Q_OBJECT

private slots:
    static void everyVersionHasItsFiles() {
        for (int version = 1; version <= scenarioVersion; ++version) {
            QVERIFY(std::filesystem::is_directory(savedFiles / ("version-" + std::to_string(version))));
        }
    }

    static void scenariosOpenWhole() {
        for (const char* name : {"version-1/every-key.json", "version-1/custom-fabric.json",
                                 "version-1/calibrated.json", "version-2/every-key.json"}) {
            const std::string text = readTextFile(savedFiles / name, "scenario");
            QVERIFY(objectIn(text).contains("fabric"));
            QCOMPARE(lostValues(objectIn(text), objectIn(scenarioToJson(parseScenario(text)))),
                     QStringList());
            QVERIFY(!lostValues(objectIn(text), objectIn(scenarioToJson({}))).isEmpty());
        }
    }

    static void aCodeGivesItsScenario() {
        for (const std::filesystem::path& folder : {version1, savedFiles / "version-2"}) {
            QVERIFY(scenarioFromCode(readTextFile(folder / "every-key.code", "code")) ==
                    openFile(folder / "every-key.json").scenario);
        }
    }

    static void aCalibrationStillGivesTheTimeOfItsLog() {
        // It was fitted to a ring of 4 ranks at 300 Gb/s and 20 µs a round, and holds that log's largest
        // size.
        VERIFY_NEAR(firstJob(openFile(version1 / "calibrated.json").scenario).idealStep.count(),
                    6 * (20e-6 + 0x1p30 / 4 / 37.5e9), 0.005);
    }

    static void aTypedFileGetsTodaysDefaultsAndKeepsItsFaultsPlaces() {
        QVERIFY(parseScenario(R"({"version": 1})") == Scenario{});
        const Scenario faulty =
            parseScenario(R"({"version": 1, "faults": [{"kind": "switch-down", "at": "spine20"}]})");
        QVERIFY(buildClos(faulty.fabric).findVertex("spine20"));
        QVERIFY(faulty.library == LibrarySpec{});
    }

    static void whatAnOldFileWasGivenByHandStays() {
        const Scenario edited = parseScenario(
            R"({"version": 1, "transport": {"efficiency_by_size": ""}, "library": {"protocol": "auto"}})");
        QVERIFY(!edited.library.protocol);
        QCOMPARE(edited.library.channelsPerNic, 1);
    }

    static void aShardKeepsItsFigures() {
        const std::filesystem::path shard = version1 / "shard-1-of-1.jsonl";
        const Sweep sweep = mergeShards({&shard, 1});
        QCOMPARE(sweep.plan.scenario.fabric.gpus, 16);
        const QStringList lines =
            QString::fromStdString(readTextFile(shard, "shard")).split('\n', Qt::SkipEmptyParts);
        QCOMPARE(lines.size(), 3);
        for (const QString& line : lines.mid(1)) {
            const QJsonObject old = objectIn(line.toStdString());
            const auto index = static_cast<std::size_t>(old["point"].toInt());
            QCOMPARE(lostValues(old, objectIn(pointToLine(index, sweep.points.at(index).value()))),
                     QStringList());
        }
    }

    static void aLessonOpens() {
        const LessonPage page = loadLesson(version1 / "lesson.json").pages.at(0);
        QCOMPARE(page.start.runs, 10);
        QCOMPARE(page.start.library.protocol, LibraryProtocol::Ideal);
        QCOMPARE(page.solved.routing.queuePairs, 16);
        QCOMPARE(page.cases.at("tcp").transport.protocol, Protocol::Tcp);
        QVERIFY(page.watched == View::Fabric && page.goal && page.options.size() == 2 &&
                page.claims.size() == 1);
    }

    static void aLessonFromBeforeMarkdownStaysPlainText() {
        for (const char* version : {"version-1", "version-2"}) {
            QCOMPARE(loadLesson(savedFiles / version / "lesson.json").markup, Markup::Plain);
        }
        QCOMPARE(loadLesson(savedFiles / "version-2/lesson.json").pages.at(0).text.outline(), "2 * … * 3");
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::SavedFilesTest)
#include "saved_files_test.moc"
