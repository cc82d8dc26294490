#include "core/scenario/code/code_words.h"

#include "core/scenario/parameters/parameter.h"

namespace stallscope {
namespace {

std::vector<CodeWord> gatherWords() {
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
        CodeWord& word = add(parameter.key, parameter.inCodes);
        for (const Choice& choice : parameter.offeredChoices()) {
            word.implied += choice.name == parameter.inCodes.implied ? "" : "|" + std::string(choice.name);
        }
    }
    return words;
}

} // namespace

std::span<const CodeWord> codeWords() {
    static const std::vector<CodeWord> words = gatherWords();
    return words;
}

} // namespace stallscope
