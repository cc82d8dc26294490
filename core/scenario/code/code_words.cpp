#include "core/scenario/code/code_words.h"

#include "core/scenario/parameters/parameter.h"
#include "core/scenario/version_1.h"

namespace stallscope {

std::vector<CodeWord> codeWords(int version) {
    std::vector<CodeWord> words;
    const auto add = [&](std::string_view key, const CodePlace& place) -> CodeWord& {
        words.resize(std::max(words.size(), place.number + 1));
        return words[place.number] = {key, std::string(place.implied)};
    };
    add("faults.#", {6, "0"});
    add("jobs.#", {16, "1"});
    add("jobs.#.collectives.#", {25, "1"});
    add("jobs.#.collectives", {105, ""});
    for (const Parameter& parameter : parameters()) {
        CodePlace place = parameter.inCodes;
        place.implied =
            version == 1 ? defaultInVersion1(parameter.key).value_or(place.implied) : place.implied;
        CodeWord& word = add(parameter.key, place);
        for (const Choice& choice : parameter.offeredChoices()) {
            word.implied += choice.name == place.implied ? "" : "|" + std::string(choice.name);
        }
    }
    return words;
}

} // namespace stallscope
