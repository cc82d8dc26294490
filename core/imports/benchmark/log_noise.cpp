#include "core/imports/benchmark/log_noise.h"

#include "core/base/number_text.h"
#include "core/base/text.h"

#include <algorithm>

namespace stallscope {
namespace {

/// An mpirun tag may be glued to a word on either side.
void addUntagged(std::string_view word, std::vector<std::string_view>& words) {
    for (std::size_t mark = word.find("]<std"); mark != std::string_view::npos; mark = word.find("]<std")) {
        const std::size_t begin = word.rfind('[', mark);
        const std::size_t end = word.find(">:", mark);
        if (begin == std::string_view::npos || end == std::string_view::npos) {
            break;
        }
        if (begin > 0) {
            words.push_back(word.substr(0, begin));
        }
        word.remove_prefix(end + 2);
    }
    const bool isSrunTag = word.ends_with(':') && readIndex(word.substr(0, word.size() - 1));
    if (!word.empty() && !isSrunTag) {
        words.push_back(word);
    }
}

} // namespace

CleanLine withoutNoise(std::string_view line) {
    CleanLine clean;
    for (const std::string_view word : splitWords(line)) {
        addUntagged(word, clean.words);
    }
    const auto mark =
        std::ranges::adjacent_find(clean.words, [](std::string_view first, std::string_view second) {
            return (first == "NCCL" || first == "RCCL") && (second == "INFO" || second == "WARN");
        });
    if (mark != clean.words.end()) {
        clean.message.assign(mark + 2, clean.words.end());
        // "host:pid:tid" comes first, and then the device and maybe a place in the source.
        auto source = std::find_if(clean.words.begin(), mark,
                                   [](std::string_view word) { return std::ranges::count(word, ':') == 2; });
        source = source == mark ? clean.words.begin() : source;
        clean.host = source == mark || source->find(':') == std::string_view::npos
                         ? ""
                         : source->substr(0, source->find(':'));
        clean.words.erase(source, clean.words.end());
    }
    return clean;
}

} // namespace stallscope
