#include "core/scenario/parameters/parameter.h"

#include "core/base/encoding.h"
#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/scenario/custom_fabric.h"
#include "core/scenario/parameters/lists.h"
#include "core/scenario/parameters/parameter_tables.h"
#include "core/scenario/parameters/value_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace stallscope {
namespace {

constexpr std::size_t longestText = 10000;

std::vector<Parameter> collectParameters() {
    std::vector<Parameter> all;
    for (const auto table :
         {generalParameters, fabricParameters, siteParameters, routingParameters, transportParameters,
          failoverParameters, flowControlParameters, libraryParameters, lossParameters, reliabilityParameters,
          jobParameters, splitParameters, trainingParameters, modelParameters, faultParameters,
          priceParameters}) {
        std::ranges::move(table(), std::back_inserter(all));
    }
    return all;
}

bool isAllowed(const Parameter& parameter, const Value& value) {
    if (std::holds_alternative<Automatic>(value)) {
        return !parameter.automatic.empty();
    }
    const auto inRange = [&](double number) {
        return number >= parameter.allowed.low && number <= parameter.allowed.high;
    };
    const auto* number = std::get_if<double>(&value);
    const auto* text = std::get_if<std::string>(&value);
    const auto* gpus = std::get_if<std::vector<GpuId>>(&value);
    switch (parameter.kind) {
    case ValueKind::Count:
    case ValueKind::Size:
        return number != nullptr && inRange(*number) && *number == std::floor(*number);
    case ValueKind::Number:
    case ValueKind::Probability:
        return number != nullptr && inRange(*number);
    case ValueKind::Choice:
        return text != nullptr && std::ranges::count(parameter.choices, *text, &Choice::name) > 0;
    case ValueKind::Flag:
        return std::holds_alternative<bool>(value);
    case ValueKind::Text:
        return text != nullptr && text->size() <= longestText && isUtf8(*text);
    case ValueKind::GpuList:
        return gpus != nullptr && gpus->size() <= maxGpus && std::ranges::all_of(*gpus, inRange);
    }
    return false;
}

std::string_view lastPart(std::string_view key) {
    return key.substr(key.rfind('.') + 1);
}

/// Compares whole keys and last parts, so that a key in the wrong section is found as well as a misspelt one.
const Parameter& nearestParameter(std::string_view key) {
    const std::string whole = lowerCase(key.substr(0, 100));
    const std::string last(lastPart(whole));
    const auto distance = [&](const Parameter& parameter) {
        const std::string_view name = lastPart(parameter.key);
        const bool lacksUnit = name.starts_with(last + "_");
        return std::pair(lacksUnit ? 1 : editDistance(last, name), editDistance(whole, parameter.key));
    };
    return *std::ranges::min_element(parameters(), {}, [&](const Parameter& parameter) {
        const auto gaps = distance(parameter);
        return 2 * gaps.first + gaps.second;
    });
}

} // namespace

std::span<const Parameter> parameters() {
    static const std::vector<Parameter> table = collectParameters();
    return table;
}

std::string Setting::path() const {
    std::string text;
    std::size_t depth = 0;
    for (const char letter : parameter->key) {
        text += letter == '#' ? std::to_string(indices.at(depth++)) : std::string(1, letter);
    }
    return text;
}

bool Setting::existsIn(const Scenario& scenario) const {
    return std::ranges::all_of(scenarioLists(), [&](const ScenarioList& list) {
        return !list.holds(*parameter) || indices.at(list.depth()) < list.size(scenario, indices);
    });
}

bool Setting::appliesTo(const Scenario& scenario) const {
    return existsIn(scenario) && (parameter->applies == nullptr || parameter->applies(scenario, indices));
}

Value Setting::valueIn(const Scenario& scenario) const {
    Value value = parameter->access.get(scenario, indices);
    if (const auto* number = std::get_if<double>(&value); number && parameter->kind == ValueKind::Choice) {
        return std::string(parameter->choices.at(static_cast<std::size_t>(*number)).name);
    }
    return value;
}

Value Setting::defaultValue() const {
    Scenario defaults;
    for (const ScenarioList& list : scenarioLists()) {
        list.resize(defaults, {}, 1);
    }
    return Setting{parameter}.valueIn(defaults);
}

std::string_view Setting::whyInactive(const Scenario& scenario) const {
    if (isSetByCustomFabric(scenario.fabric, parameter->key)) {
        return "The imported fabric sets it.";
    }
    return parameter->inactive != nullptr && existsIn(scenario) ? parameter->inactive(scenario, indices) : "";
}

void Setting::check(const Value& value) const {
    if (!isAllowed(*parameter, value)) {
        const auto* number = std::get_if<double>(&value);
        const std::string shown = number ? formatExact(*number) : inQuotes(formatValue(*parameter, value));
        throw InputError(path(), shown + " is not allowed; use " + describeAllowed(*parameter));
    }
}

void Setting::assign(Scenario& scenario, const Value& value) const {
    check(value);
    const auto* text = std::get_if<std::string>(&value);
    if (text && parameter->kind == ValueKind::Choice) {
        const auto choice = std::ranges::find(parameter->choices, *text, &Choice::name);
        parameter->access.set(scenario, indices, static_cast<double>(choice - parameter->choices.begin()));
    } else {
        parameter->access.set(scenario, indices, value);
    }
}

Setting findSetting(std::string_view path) {
    Setting setting;
    std::vector<std::string> parts;
    std::size_t depth = 0;
    for (const std::string_view part : split(trimmed(path), '.')) {
        std::size_t index = 0;
        const auto read = std::from_chars(part.data(), part.data() + part.size(), index);
        const bool isIndex =
            read.ec == std::errc{} && read.ptr == part.data() + part.size() && depth < setting.indices.size();
        if (isIndex) {
            setting.indices.at(depth++) = index;
        }
        parts.emplace_back(isIndex ? "#" : part);
    }
    const std::string key = join(parts, ".");
    const std::string folded = foldedName(key);
    for (const Parameter& parameter : parameters()) {
        if (parameter.key == key || foldedName(parameter.key) == folded) {
            setting.parameter = &parameter;
            return setting;
        }
    }
    setting.parameter = &nearestParameter(key);
    throw InputError({}, "unknown key " + inQuotes(path) + "; the nearest known one is " + setting.path());
}

} // namespace stallscope
