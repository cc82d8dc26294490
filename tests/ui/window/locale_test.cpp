#include "tests/ui/window_driver.h"

#include "core/formats/result_json.h"
#include "core/imports/inspection.h"
#include "core/imports/opened_file.h"
#include "core/scenario/json/scenario_json.h"
#include "core/study/study.h"
#include "tests/support/measurements.h"
#include "tests/support/program_run.h"
#include "tests/support/topologies.h"
#include "ui/plot/picture.h"

#include <clocale>

namespace stallscope::ui {
namespace {

/// As the window has it when it starts under this LC_ALL.
void useLocale(const char* name) {
    qputenv("LC_ALL", name);
    std::setlocale(LC_ALL, name);
    QLocale::setDefault(QLocale(QString::fromLatin1(name)));
}

Scenario withFractions() {
    Scenario scenario{.runs = 5, .gpuHourPrice = 2.5};
    scenario.fabric.gpus = 1024;
    scenario.transport.efficiencyBySize = "1.5 MiB: 45.5%";
    return scenario;
}

} // namespace

/// German writes 1.234,5 for 1,234.5.
class LocaleTest : public QObject {
    Q_OBJECT

    static constexpr auto german = "de_DE.UTF-8";
    TestFolder folder_;

    /// What `make` gives in the plain locale, and then in the German one.
    template <typename Make>
    static auto inBoth(const Make& make) {
        useLocale("C");
        auto plain = make();
        useLocale(german);
        return std::pair(plain, make());
    }

private slots:
    void initTestCase() {
        if (test::ProgramRun("localedef", {"-i", "de_DE", "-f", "UTF-8", folder_.filePath(german)}).status ==
            0) {
            qputenv("LOCPATH", QFile::encodeName(folder_.path()));
        }
        useLocale(german);
        QVERIFY2(std::string_view(std::localeconv()->decimal_point) == ",",
                 "there is no German locale, and localedef made none");
    }

    static void filesAreReadAndWrittenAlike() {
        const auto [plain, inGerman] = inBoth([] {
            const std::string saved = scenarioToJson(withFractions());
            std::string all = saved + resultToJson(*runStudy(parseScenario(saved)));
            for (const std::string& file : {test::ringLog(4, 300, 20), test::timingTable(1.5),
                                            test::pyTorchTraceOf(0, 1500), test::smallIbnetdiscover}) {
                all += contentsToJson(openBytes(file, "file"));
            }
            return all;
        });
        QCOMPARE(inGerman, plain);
    }

    static void theWindowShowsAndExportsTheSameFigures() {
        const auto [plain, inGerman] = inBoth([] {
            const WindowDriver driver(withFractions());
            QStringList shown{toSvg(driver.find<Plot>("Step time").picture())};
            for (const QLineEdit* field : driver.window.findChildren<QLineEdit*>()) {
                shown << field->text();
            }
            return shown << driver.text("jobLine") << driver.text("sentence");
        });
        QCOMPARE(inGerman, plain);
    }

    static void fieldsTakeEitherDecimalSignAndRefuseAGuess() {
        const WindowDriver driver(withFractions());
        for (const char* typed : {"0,5%", "0.5 %", "0,005", "5e-3", "1 in 200"}) {
            WindowDriver::type(driver.field("loss.rate"), "0");
            WindowDriver::type(driver.field("loss.rate"), typed);
            QCOMPARE(driver.scenario().loss.rate.value, 0.005);
        }
        // A thousand to a German, and one to anyone else.
        WindowDriver::type(driver.field("fabric.gpus"), "1.000");
        QCOMPARE(driver.scenario().fabric.gpus, 1024);
        QVERIFY(std::ranges::any_of(driver.find("fabric.gpus").findChildren<QLabel*>(),
                                    [](const QLabel* note) { return note->text().contains("ambiguous"); }));
    }

    void bothProgramsRunAlike() {
        const QString file = folder_.write("Größe ä.json", scenarioToJson(withFractions()));
        const auto [plain, inGerman] = inBoth([&] {
            return test::ProgramRun(CLI_PROGRAM, {"run", file}).output;
        });
        QVERIFY(!plain.isEmpty());
        QCOMPARE(inGerman, plain);
        QCOMPARE(
            test::ProgramRun(CLI_PROGRAM, {"report", file, "-o", folder_.filePath("Prüfung.pdf")}).status, 0);
        QVERIFY(QFile::exists(folder_.filePath("Prüfung.pdf")));
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::LocaleTest)
#include "locale_test.moc"
