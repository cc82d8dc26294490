#include "core/lesson/glossary.h"

#include "core/base/text.h"
#include "core/scenario/json/json_fields.h"
#include "core/scenario/json/lenient_json.h"

#include <nlohmann/json.hpp>

namespace stallscope {
namespace {

bool isInWord(std::string_view text, std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

} // namespace

Glossary::Glossary(std::string_view json) {
    const nlohmann::json root = parseLenientJson(json, "a glossary needs terms");
    JsonFields(root, {"terms"}).readEach("terms", 1000, [this](const nlohmann::json& source) {
        const JsonFields fields(source, {"term", "also", "meaning"});
        fields.require("term");
        fields.require("meaning");
        entries_.push_back({fields.text("term"), {}, fields.text("meaning")});
        fields.read("also", [this](const nlohmann::json& words) { entries_.back().also = textsIn(words); });
    });
    std::ranges::sort(entries_, {}, [](const GlossaryEntry& entry) { return lowerCase(entry.term); });
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        std::vector<std::string> words = entries_[index].also;
        words.push_back(entries_[index].term);
        for (const std::string& word : words) {
            spellings_.emplace_back(lowerCase(word), index);
            spellings_.emplace_back(lowerCase(word) + "s", index);
        }
    }
    std::ranges::stable_sort(spellings_, std::greater(),
                             [](const auto& spelling) { return spelling.first.size(); });
}

std::vector<Mention> Glossary::mentionsIn(std::string_view text) const {
    const std::string lower = lowerCase(text);
    std::vector<Mention> mentions;
    for (std::size_t at = 0; at < lower.size(); ++at) {
        if (!isInWord(lower, at) || (at > 0 && isInWord(lower, at - 1))) {
            continue;
        }
        const auto found = std::ranges::find_if(spellings_, [&](const auto& spelling) {
            return lower.compare(at, spelling.first.size(), spelling.first) == 0 &&
                   !isInWord(lower, at + spelling.first.size());
        });
        if (found != spellings_.end() && !found->first.empty()) {
            if (std::ranges::count(mentions, found->second, &Mention::entry) == 0) {
                mentions.push_back({at, found->first.size(), found->second});
            }
            at += found->first.size() - 1;
        }
    }
    return mentions;
}

} // namespace stallscope
