#include "core/formats/shortlist_file.h"

#include "core/base/format.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/scenario/json/json_fields.h"
#include "core/scenario/json/json_output.h"
#include "core/scenario/json/lenient_json.h"
#include "core/scenario/json/scenario_json.h"
#include "core/scenario/presets.h"

namespace stallscope {
namespace {

constexpr int shortlistVersion = 1;

/// A preset's name, or a scenario of which only the first job counts.
JobSpec workloadIn(const nlohmann::json& json) {
    return json.is_string() ? workloadOfPreset(textIn(json), {}) : asWorkload(parseScenario(json.dump()), 0);
}

OrderedJson workloadToJson(const JobSpec& workload) {
    const OrderedJson whole = OrderedJson::parse(scenarioToJson({.jobs = {workload}}));
    return {{"version", whole.at("version")}, {"jobs", whole.at("jobs")}};
}

void readRequirements(const JsonFields& fields, Requirements& requirements) {
    fields.read("max_slowdown", [&](const nlohmann::json& value) {
        requirements.maxSlowdown = readMaxSlowdown(value.is_string() ? textIn(value) : value.dump(), {});
    });
    fields.read("job", [&](const nlohmann::json& value) {
        requirements.job =
            value.is_number_unsigned()
                ? value.get<std::size_t>()
                : throw InputError({}, quotedJson(value) + " is not allowed; count jobs from 0");
    });
    fields.readEach("workloads", maxExtraWorkloads, [&](const nlohmann::json& value) {
        requirements.workloads.push_back(workloadIn(value));
    });
    fields.read("vary", [&](const nlohmann::json& value) {
        requirements.varied =
            readDesignVariables(value.is_string() ? std::vector{textIn(value)} : textsIn(value), {});
    });
}

} // namespace

std::optional<Shortlist> parseShortlist(std::string_view text) {
    const nlohmann::json json = parseLenientJson(text, "the shortest scenario is {}");
    bool isShortlist = false;
    for (const auto& member : json.items()) {
        isShortlist = isShortlist || foldedName(member.key()) == "shortlist";
    }
    if (!isShortlist) {
        return std::nullopt;
    }
    // First, since a newer release's keys would otherwise be called unknown.
    if (json.contains("version")) {
        readFormatVersion(json.at("version"), shortlistVersion);
    }
    const JsonFields fields(json,
                            {"version", "question", "max_slowdown", "job", "workloads", "vary", "shortlist"});
    Shortlist shortlist{fields.text("question")};
    readRequirements(fields, shortlist.requirements);
    fields.readEach("shortlist", maxShortlisted, [&](const nlohmann::json& value) {
        const Scenario design = parseScenario(value.dump());
        shortlist.add(design, design.name);
    });
    if (shortlist.designs.empty()) {
        throw InputError("shortlist",
                         "it has no design; list 1 to " + std::to_string(maxShortlisted) + " scenarios");
    }
    if (const std::size_t jobs = shortlist.designs.front().jobs.size(); shortlist.requirements.job >= jobs) {
        throw InputError("job", "the first design has no job " + std::to_string(shortlist.requirements.job) +
                                    "; allowed: 0 to " + std::to_string(jobs - 1));
    }
    return shortlist;
}

std::string shortlistToJson(const Shortlist& shortlist) {
    const Requirements& requirements = shortlist.requirements;
    OrderedJson json{{"version", shortlistVersion},
                     {"question", shortlist.question},
                     {"max_slowdown", formatExact(shiftDecimalPoint(requirements.maxSlowdown, 2)) + "%"},
                     {"job", std::min(requirements.job, shortlist.designs.at(0).jobs.size() - 1)},
                     {"vary", OrderedJson::array()},
                     {"workloads", OrderedJson::array()},
                     {"shortlist", OrderedJson::array()}};
    for (const DesignVariable variable : requirements.varied) {
        json["vary"].push_back(designVariables.at(static_cast<std::size_t>(variable)).name);
    }
    std::ranges::transform(requirements.workloads, std::back_inserter(json["workloads"]), workloadToJson);
    for (const Scenario& design : shortlist.designs) {
        json["shortlist"].push_back(OrderedJson::parse(scenarioToJson(design)));
    }
    return documentText(json);
}

} // namespace stallscope
