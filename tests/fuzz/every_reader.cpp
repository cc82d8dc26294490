#include "tests/fuzz/every_reader.h"

#include "core/base/input_error.h"
#include "core/fabric/fabric.h"
#include "core/imports/opened_file.h"
#include "core/lesson/lesson_json.h"
#include "core/scenario/scenario_code.h"
#include "core/scenario/scenario_json.h"

namespace stallscope::test {
namespace {

/// Saving and building a larger one would take most of the fuzzer's time.
constexpr int mostGpusChecked = 2000;

template <typename Read>
auto unlessRefused(const Read& read) -> std::optional<decltype(read())> {
    try {
        return read();
    } catch (const InputError&) {
        return std::nullopt;
    }
}

void checkOpened(const Scenario& scenario) {
    if (scenario.fabric.custom) {
        buildFabric(scenario.fabric);
    }
    if (parseScenario(scenarioToJson(scenario)) != scenario) {
        throw std::logic_error("the scenario changes when it is saved and loaded");
    }
}

} // namespace

bool offerToEveryReader(const std::string& bytes) {
    const auto file = unlessRefused([&] { return openBytes(bytes, "input"); });
    if (file && file->format != FileFormat::Scenario && file->scenario.fabric.gpus <= mostGpusChecked) {
        checkOpened(file->scenario);
    }
    const auto lesson = unlessRefused([&] { return parseLesson(bytes); });
    const auto coded = unlessRefused([&] { return scenarioFromCode(bytes); });
    return file || lesson || coded;
}

} // namespace stallscope::test
