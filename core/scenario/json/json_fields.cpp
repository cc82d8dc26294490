#include "core/scenario/json/json_fields.h"

#include "core/base/text.h"
#include "core/scenario/json/lenient_json.h"

#include <nlohmann/json.hpp>

namespace stallscope {

JsonFields::JsonFields(const nlohmann::json& json, std::initializer_list<std::string_view> keys,
                       JsonProblems* problems)
    : json_(json), problems_(problems) {
    if (!json.is_object()) {
        throw InputError({}, quotedJson(json) + " is not allowed; use an object in { }");
    }
    for (const auto& member : json.items()) {
        const std::string folded = foldedName(member.key().substr(0, 100));
        const std::string_view nearest = *std::ranges::min_element(
            keys, {}, [&](std::string_view key) { return editDistance(foldedName(key), folded); });
        if (foldedName(nearest) != folded) {
            refuse(member.value(),
                   "unknown key " + inQuotes(member.key()) + "; the nearest is " + std::string(nearest));
            // It is most likely that key, which would else be reported as missing too.
            mistyped_.insert(nearest);
            continue;
        }
        if (!member.value().is_null()) {
            members_[nearest] = &member.value();
        }
    }
}

void JsonFields::require(std::string_view key, const std::string& why) const {
    if (!has(key) && !mistyped_.contains(key)) {
        refuse(json_, std::string(key) + (why.empty() ? ": is missing" : ": is missing; " + why));
    }
}

void JsonFields::refuse(const nlohmann::json& value, const std::string& problem) const {
    if (problems_ == nullptr) {
        throw InputError({}, problem);
    }
    problems_->add(value, problem);
}

void JsonFields::attempt(const nlohmann::json& value, const std::string& place, const Reader& reader) const {
    if (problems_) {
        problems_->attempt(value, place, [&] { reader(value); });
    } else {
        withErrorPlace(place, [&] { reader(value); });
    }
}

void JsonFields::read(std::string_view key, const Reader& reader) const {
    if (has(key)) {
        attempt(*members_.at(key), std::string(key), reader);
    }
}

void JsonFields::readEach(std::string_view key, std::size_t most, const Reader& reader) const {
    read(key, [&](const nlohmann::json& list) {
        if (!list.is_array() || list.size() > most) {
            throw InputError({}, "use a list in [ ], of at most " + std::to_string(most));
        }
        for (std::size_t index = 0; index < list.size(); ++index) {
            attempt(list[index], "number " + std::to_string(index + 1), reader);
        }
    });
}

std::string JsonFields::text(std::string_view key) const {
    std::string found;
    read(key, [&](const nlohmann::json& json) { found = textIn(json); });
    return found;
}

std::string textIn(const nlohmann::json& json) {
    constexpr std::size_t longestText = 10000;
    if (!json.is_string() || json.get_ref<const std::string&>().size() > longestText) {
        throw InputError({}, quotedJson(json) + " is not allowed; use text in quotes, of up to 10,000 bytes");
    }
    return json.get<std::string>();
}

std::vector<std::string> textsIn(const nlohmann::json& json) {
    if (!json.is_array()) {
        return {textIn(json)};
    }
    constexpr std::size_t maxTexts = 200;
    if (json.size() > maxTexts) {
        throw InputError({}, "a list may have at most " + std::to_string(maxTexts) + " texts");
    }
    std::vector<std::string> texts;
    std::ranges::transform(json, std::back_inserter(texts), textIn);
    return texts;
}

} // namespace stallscope
