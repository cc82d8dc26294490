#include "tests/support/properties.h"

#include "core/scenario/efficiency_curve.h"
#include "core/scenario/jobs.h"
#include "core/scenario/json/scenario_json.h"
#include "core/scenario/parameters/lists.h"
#include "core/scenario/parameters/value_text.h"
#include "tests/support/any_value.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

std::string refusalOfFile(const std::string& text) {
    return refusalOf([&] { parseScenario(text); });
}

} // namespace

class ScenarioTest : public QObject {
    Q_OBJECT

private slots:
    static void everyValueSurvivesAFieldAndAFile() {
        QVERIFY(holds([] {
            Scenario scenario;
            for (const ScenarioList& list : scenarioLists()) {
                list.resize(scenario, {}, 1);
            }
            for (const Parameter& parameter : parameters()) {
                const Value value = anyValueOf(parameter);
                const Setting setting{&parameter};
                RC_LOG() << parameter.key << " = " << formatValue(parameter, value) << '\n';
                RC_ASSERT(parseValue(setting, formatValue(parameter, value)) == value);
                Scenario changed = scenario;
                setting.assign(changed, value);
                RC_ASSERT(setting.valueIn(changed) == value);
                if (refusalOf([&] { validate(changed); }).empty()) {
                    scenario = changed;
                }
            }
            RC_ASSERT(parseScenario(scenarioToJson(scenario)) == scenario);
        }));
    }

    static void theEmptyFileIsTheOpeningScenario() { QVERIFY(parseScenario("{}") == Scenario{}); }

    static void readsFilesAsPeopleSaveThem() {
        const Scenario clean = parseScenario(R"({"fabric": {"link_gbps": 800}, "loss": {"rate": 0.01}})");
        const std::string typed = "{ // faster\r\n \"Fabric\": {\"link_gbps\": \"800G\",}, /* worse */ "
                                  "\"loss\": {\"rate\": \"1%\"},\r\n}";
        QVERIFY(parseScenario("\xEF\xBB\xBF" + typed) == clean);
        std::string utf16 = "\xFF\xFE";
        for (const char letter : typed) {
            utf16 += {letter, '\0'};
        }
        QVERIFY(parseScenario(utf16) == clean);
    }

    static void errorsNameTheCause() {
        VERIFY_CONTAINS(refusalOfFile("{\"fabric\": {\"gpsu\": 8}}"), "fabric.gpus");
        VERIFY_CONTAINS(refusalOfFile("{\"fabric\": {\"gpus\": 0}}"), "from 1 to 131,072");
        VERIFY_CONTAINS(refusalOfFile("{\"fabric\": {\"gpus\": 2.5}}"), "whole number");
        VERIFY_CONTAINS(refusalOfFile("{\"routing\": {\"scheme\": \"magic\"}}"), "ecmp");
        VERIFY_CONTAINS(refusalOfFile("{\"jobs\": [{}, {\"gpu_ids\": [3, 3]}]}"), "jobs.1.gpu_ids");
        VERIFY_CONTAINS(refusalOfFile("{\"seed\": 1, \"seed\": 2}"), "twice");
        VERIFY_CONTAINS(refusalOfFile("{\n\"seed\": ]"), "line 2");
        VERIFY_CONTAINS(refusalOfFile("{\"version\": 3,  \"new\": 1}"), "newer release");
        VERIFY_CONTAINS(refusalOfFile(std::string(100000, '[')), "nesting");
        VERIFY_CONTAINS(refusalOfFile(" "), "empty");
    }

    static void overridesAddElementsInOrder() {
        QCOMPARE(defaultsWith({"jobs.1.steps=5"}).jobs.at(1).steps, 5);
        VERIFY_CONTAINS(refusalOf([] { defaultsWith({"jobs.2.steps=5"}); }), "no element 2");
        VERIFY_CONTAINS(refusalOf([] { defaultsWith({"fabric.gpus"}); }), "KEY=VALUE");
    }

    static void jobsScaleWithTheFabric() {
        const Scenario halved = defaultsWith({"jobs.0.gpus=64", "jobs.1.steps=1", "fabric.gpus=128"});
        QCOMPARE(jobSizes(halved), (std::vector{32, 96}));
    }

    static void jobsComeBackWithTheGpuCount() {
        const Scenario asked = defaultsWith({"jobs.0.gpus=128; jobs.1.gpus=40; jobs.2.gpu_ids=224-255"});
        Scenario moved = asked;
        for (const char* gpus : {"200", "100", "13", "1", "1000", "240"}) {
            moved = parseScenario(scenarioToJson(with(moved, {std::string("fabric.gpus=") + gpus})));
            QVERIFY(std::ranges::max(jobSizes(moved)) <= moved.fabric.gpus);
        }
        QCOMPARE(jobSizes(moved), (std::vector{120, 32, 16}));
        QVERIFY(with(moved, {"fabric.gpus=256"}) == asked);
        // A size that is typed meanwhile is meant for the cluster of that moment.
        QCOMPARE(jobSizes(with(asked, {"fabric.gpus=128; jobs.0.gpus=16; fabric.gpus=256"})),
                 (std::vector{32, 40, 32}));
    }

    static void anEfficiencyCurveIsReadAsTyped() {
        for (const char* text :
             {"1 MiB: 25%, 16 MiB: 100%", "16MiB:1;1048576:0,25;", "1 MiB:25%,16 MiB:100%"}) {
            const EfficiencyCurve curve(text);

            QCOMPARE(curve.shareAt(mebibytes(4)), 0.5);
            QCOMPARE(curve.bytesSentFor(Bytes{100}), Bytes{400});
        }
        for (const std::string text :
             {"fast", "1 MiB", "1 MiB: 50", "1 MiB: 0%", "1 MiB: 5%, 1024 KiB: 6%"}) {
            VERIFY_CONTAINS(refusalOf([&] { defaultsWith({"transport.efficiency_by_size=" + text}); }),
                            "efficiency_by_size");
        }
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::ScenarioTest)
#include "scenario_test.moc"
