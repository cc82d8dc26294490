#include "core/scenario/scenario_json.h"

#include "core/base/input_error.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/scenario/editing.h"
#include "core/scenario/lenient_json.h"
#include "core/scenario/lists.h"
#include "core/scenario/value_text.h"

#include <nlohmann/json.hpp>

#include <fstream>
#include <set>

namespace stallscope {
namespace {

using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

constexpr std::size_t largestFile = 16U << 20U;

std::string shown(const Json& json) {
    return stallscope::quoted(json.is_string() ? json.get<std::string>() : json.dump());
}

Json parseJson(std::string_view bytes) {
    const std::string text = toStrictJson(decodeText(bytes));
    if (trimmed(text).empty()) {
        throw InputError({}, "the file is empty; the shortest scenario is {}");
    }
    std::vector<std::set<std::string>> openObjects;
    const auto refuseRepeats = [&](int /*depth*/, Json::parse_event_t event, Json& token) {
        if (event == Json::parse_event_t::object_start) {
            openObjects.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            openObjects.pop_back();
        } else if (event == Json::parse_event_t::key &&
                   !openObjects.back().insert(foldedName(token.get<std::string>())).second) {
            throw InputError({}, "the key " + shown(token) + " appears twice in one object");
        }
        return true;
    };
    try {
        return Json::parse(text, refuseRepeats);
    } catch (const Json::exception& error) {
        // "[json.exception.parse_error.101] parse error at line 3, column 12: ..." less its tag.
        const std::string message = error.what();
        throw InputError("not valid JSON", decodeText(message.substr(message.find("] ") + 2, 300)));
    }
}

Value toValue(const Setting& setting, const Json& json) {
    const ValueKind kind = setting.parameter->kind;
    if (json.is_null()) {
        return setting.defaultValue();
    }
    if (json.is_string()) {
        return parseValue(setting, json.get<std::string>());
    }
    if (json.is_array() && kind == ValueKind::GpuList) {
        std::vector<std::string> items;
        for (const Json& item : json) {
            items.push_back(item.is_string() ? item.get<std::string>() : item.dump());
        }
        return parseValue(setting, join(items, ","));
    }
    if (json.is_structured()) {
        throw InputError(setting.path(),
                         shown(json) + " is not allowed; use " + describeAllowed(*setting.parameter));
    }
    const bool wantsNumber = kind == ValueKind::Count || kind == ValueKind::Number ||
                             kind == ValueKind::Size || kind == ValueKind::Probability;
    return json.is_number() && wantsNumber ? json.get<double>() : parseValue(setting, json.dump());
}

/// A place in the document: "jobs.0.collectives" has the key "jobs.#.collectives".
struct Place {
    std::string path;
    std::string key;
    Indices indices{};

    Place inside(const std::string& pathPart, const std::string& keyPart) const {
        return path.empty() ? Place{pathPart, keyPart}
                            : Place{path + "." + pathPart, key + "." + keyPart, indices};
    }
    bool isSection() const {
        const std::string prefix = foldedName(key) + ".";
        return std::ranges::any_of(parameters(), [&](const Parameter& parameter) {
            return foldedName(parameter.key).starts_with(prefix);
        });
    }
};

void readInto(Scenario& scenario, const Json& json, const Place& place);

void readList(Scenario& scenario, const Json& json, const Place& place, const ScenarioList& list) {
    if (!json.is_array() || json.size() < list.least || json.size() > list.most) {
        const std::string found = json.is_array() ? "a list of " + std::to_string(json.size()) : shown(json);
        throw InputError(place.path, found + " is not allowed; use a list of " + std::to_string(list.least) +
                                         " to " + std::to_string(list.most) + " objects");
    }
    list.resize(scenario, place.indices, json.size());
    for (std::size_t index = 0; index < json.size(); ++index) {
        Place element = place.inside(std::to_string(index), "#");
        element.indices.at(list.depth()) = index;
        readInto(scenario, json[index], element);
    }
}

void readInto(Scenario& scenario, const Json& json, const Place& place) {
    for (const ScenarioList& list : scenarioLists()) {
        if (foldedName(list.key) == foldedName(place.key)) {
            readList(scenario, json, place, list);
            return;
        }
    }
    if (!place.isSection()) {
        // For a misspelt section, its first key gives the better suggestion.
        const bool hasKeys = json.is_object() && !json.empty() && place.path.find('.') == std::string::npos;
        const Setting setting = findSetting(hasKeys ? place.path + "." + json.begin().key() : place.path);
        if (!setting.existsIn(scenario)) {
            throw InputError(place.path, "the list has no such element");
        }
        setting.assign(scenario, toValue(setting, json));
        return;
    }
    if (!json.is_object()) {
        throw InputError(place.path, shown(json) + " is not allowed; use an object in { }");
    }
    for (const auto& member : json.items()) {
        readInto(scenario, member.value(), place.inside(member.key(), member.key()));
    }
}

void checkVersion(const Json& json) {
    const std::string text = json.is_string() ? json.get<std::string>() : json.dump();
    const double version = text.find(',') == std::string::npos ? readNumber(text).value_or(0) : 0;
    if (version != scenarioVersion) {
        throw InputError("version",
                         shown(json) +
                             (version > scenarioVersion ? " is from a newer release" : " is unknown") +
                             "; this release reads version " + std::to_string(scenarioVersion));
    }
}

OrderedJson toJson(const Parameter& parameter, const Value& value) {
    if (const auto* number = std::get_if<double>(&value)) {
        const bool isWhole = *number == std::floor(*number) && parameter.kind != ValueKind::Probability;
        return isWhole ? OrderedJson(static_cast<std::int64_t>(*number)) : OrderedJson(*number);
    }
    if (const auto* flag = std::get_if<bool>(&value)) {
        return *flag;
    }
    if (const auto* text = std::get_if<std::string>(&value)) {
        return *text;
    }
    if (const auto* gpus = std::get_if<std::vector<GpuId>>(&value)) {
        return *gpus;
    }
    return nullptr;
}

OrderedJson::json_pointer pointerTo(std::string path) {
    std::ranges::replace(path, '.', '/');
    return OrderedJson::json_pointer("/" + path);
}

/// Writes one parameter for every element of the lists around it. An empty list is written as such.
void writeAll(OrderedJson& root, const Scenario& scenario, Setting setting,
              std::span<const ScenarioList> lists) {
    if (lists.empty()) {
        root[pointerTo(setting.path())] = toJson(*setting.parameter, setting.valueIn(scenario));
        return;
    }
    const ScenarioList& list = lists.front();
    if (!list.holds(*setting.parameter)) {
        writeAll(root, scenario, setting, lists.subspan(1));
        return;
    }
    const std::size_t size = list.size(scenario, setting.indices);
    if (size == 0) {
        const Parameter whole{.key = list.key};
        root[pointerTo(Setting{&whole, setting.indices}.path())] = OrderedJson::array();
    }
    for (std::size_t index = 0; index < size; ++index) {
        setting.indices.at(list.depth()) = index;
        writeAll(root, scenario, setting, lists.subspan(1));
    }
}

} // namespace

Scenario parseScenario(std::string_view text) {
    const Json json = parseJson(text);
    if (!json.is_object()) {
        throw InputError({}, "a scenario is an object in { }, not " + shown(json));
    }
    // First, since a newer release's keys would otherwise be called unknown.
    for (const auto& member : json.items()) {
        if (foldedName(member.key()) == "version") {
            checkVersion(member.value());
        }
    }
    Scenario scenario;
    for (const auto& member : json.items()) {
        if (foldedName(member.key()) != "version") {
            readInto(scenario, member.value(), Place{member.key(), member.key()});
        }
    }
    validate(scenario);
    return scenario;
}

Scenario readScenario(std::istream& input, const std::string& sourceName) {
    std::string text;
    std::string block(1U << 16U, '\0');
    while (input && text.size() <= largestFile) {
        input.read(block.data(), static_cast<std::streamsize>(block.size()));
        text.append(block, 0, input.gcount());
    }
    if (input.bad()) {
        throw InputError(sourceName, "cannot be read");
    }
    if (text.size() > largestFile) {
        throw InputError(sourceName, "the file size is over the limit of 16 MiB");
    }
    try {
        return parseScenario(text);
    } catch (const InputError& error) {
        throw InputError(sourceName, error.what());
    }
}

Scenario loadScenario(const std::filesystem::path& file) {
    std::error_code problem;
    if (std::filesystem::is_directory(file, problem)) {
        throw InputError(file.string(), "is a folder, not a scenario file");
    }
    std::ifstream input(file, std::ios::binary);
    if (!input) {
        throw InputError(file.string(), "cannot be opened: " + std::generic_category().message(errno));
    }
    return readScenario(input, file.string());
}

std::string scenarioToJson(const Scenario& scenario) {
    OrderedJson root{{"version", scenarioVersion}};
    for (const Parameter& parameter : parameters()) {
        writeAll(root, scenario, Setting{&parameter}, scenarioLists());
    }
    return root.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

} // namespace stallscope
