#include "tests/fuzz/every_reader.h"

#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/fabric/fabric.h"
#include "core/formats/shard_file.h"
#include "core/formats/shortlist_file.h"
#include "core/imports/opened_file.h"
#include "core/lesson/lesson_json.h"
#include "core/scenario/code/code_text.h"
#include "core/scenario/code/scenario_code.h"
#include "core/scenario/json/scenario_json.h"
#include "core/workload/training/model_size.h"

namespace stallscope::test {
namespace {

/// Saving and building a larger one would take most of the fuzzer's time.
constexpr int maxGpusChecked = 2000;

template <typename Read>
auto unlessRefused(const Read& read) -> std::optional<decltype(read())> {
    try {
        return read();
    } catch (const InputError&) {
        return std::nullopt;
    }
}

void checkOpened(const Scenario& scenario) {
    // Most changes to a log leave its scenario as it was.
    static Scenario lastChecked;
    if (scenario.fabric.gpus > maxGpusChecked || scenario == lastChecked) {
        return;
    }
    if (scenario.fabric.custom) {
        buildFabric(scenario.fabric);
    }
    if (parseScenario(scenarioToJson(scenario)) != scenario) {
        throw std::logic_error("the scenario changes when it is saved and loaded");
    }
    lastChecked = scenario;
}

Scenario scenarioOfFile(const std::string& bytes) {
    OpenedFile file = readBytes(bytes, "input");
    if (file.modelConfig && !(ModelSize(file.scenario.jobs.front().model).parameters > 0)) {
        throw std::logic_error("a config gives a model without parameters");
    }
    if (file.shortlist && file.scenario.fabric.gpus <= maxGpusChecked &&
        parseShortlist(shortlistToJson(*file.shortlist)) != file.shortlist) {
        throw std::logic_error("the shortlist changes when it is saved and loaded");
    }
    return std::move(file.scenario);
}

std::size_t pointsOfShard(std::string_view bytes) {
    const std::vector<std::string_view> lines = splitLines(bytes);
    const ShardHeading heading = headingFromLine(lines.front());
    for (const std::string_view line : std::span(lines).subspan(1)) {
        if (!line.empty()) {
            pointFromLine(line);
        }
    }
    return dealPoints(heading.plan.size(), heading.shard.count).size();
}

/// With the check that fits its letters, which the fuzzer would hardly ever guess.
std::string withValidChecksum(std::string_view code) {
    constexpr std::string_view base32 = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    constexpr std::size_t checkLetters = 3;
    std::string letters(code.substr(2));
    std::erase_if(letters, [&](char letter) { return base32.find(letter) == std::string_view::npos; });
    BitString bits;
    for (std::size_t at = 0; at + checkLetters < letters.size(); ++at) {
        bits.write(base32.find(letters[at]), 5);
    }
    return bitsToCodeText(bits);
}

} // namespace

bool offerToEveryReader(const std::string& bytes) {
    // A refusal costs more than most readings, so these three get only what could be theirs.
    if (bytes.starts_with(R"({"format")")) {
        return unlessRefused([&] { return pointsOfShard(bytes); }).has_value();
    }
    if (bytes.find(R"("title")") != std::string::npos) {
        return unlessRefused([&] { return parseLesson(bytes); }).has_value();
    }
    std::optional<Scenario> scenario;
    if (looksLikeCode(bytes)) {
        unlessRefused([&] { return codeTextToBits(bytes); });
        scenario = unlessRefused([&] { return scenarioFromCode(withValidChecksum(bytes)); });
    } else {
        scenario = unlessRefused([&] { return scenarioOfFile(bytes); });
    }
    if (scenario) {
        checkOpened(*scenario);
    }
    return scenario.has_value();
}

} // namespace stallscope::test
