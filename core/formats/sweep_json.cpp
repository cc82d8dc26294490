#include "core/formats/sweep_json.h"

#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/scenario/scenario_json.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <limits>

namespace stallscope {
namespace {

using SweepJson = nlohmann::ordered_json;

constexpr int sweepVersion = 1;
constexpr auto shardFormat = "stallscope-sweep-shard";

std::string sweepText(const SweepJson& json, int indent) {
    return json.dump(indent, ' ', false, SweepJson::error_handler_t::replace) + "\n";
}

SweepJson sweptValueToJson(const Value& value) {
    if (const auto* number = std::get_if<double>(&value)) {
        return *number == std::floor(*number) ? SweepJson(static_cast<std::int64_t>(*number))
                                              : SweepJson(*number);
    }
    if (const auto* flag = std::get_if<bool>(&value)) {
        return *flag;
    }
    const auto* text = std::get_if<std::string>(&value);
    return text ? SweepJson(*text) : SweepJson();
}

Value sweptValueFromJson(const SweepJson& json) {
    if (json.is_number()) {
        return json.get<double>();
    }
    if (json.is_boolean()) {
        return json.get<bool>();
    }
    return json.is_null() ? Value() : json.get<std::string>();
}

SweepJson planToJson(const SweepPlan& plan) {
    SweepJson json{{"version", sweepVersion},
                   {"engine", nameOf(plan.engine)},
                   {"seed", plan.scenario.seed},
                   {"runs", plan.runs},
                   {"job", plan.job}};
    for (const SweepAxis& axis : plan.axes) {
        SweepJson values;
        std::ranges::transform(axis.values, std::back_inserter(values), sweptValueToJson);
        json["axes"].push_back({{"key", axis.setting.path()}, {"values", values}});
    }
    return json;
}

void addPointToJson(const SweepPoint& point, SweepJson& json) {
    for (std::size_t index = 0; index < point.figures.size(); ++index) {
        const std::string key(sweepFigures()[index].key);
        const std::optional<SweepReading>& reading = point.figures[index];
        json[key] = reading ? SweepJson(reading->value) : nullptr;
        if (sweepFigures()[index].hasInterval) {
            json[key + "_low"] = reading && reading->interval ? SweepJson(reading->interval->first) : nullptr;
            json[key + "_high"] =
                reading && reading->interval ? SweepJson(reading->interval->second) : nullptr;
        }
    }
    json["problem"] = point.problem.empty() ? nullptr : SweepJson(point.problem);
    json["warnings"] = point.warnings;
}

/// The library would round a fraction and wrap a negative number.
int countInShard(const SweepJson& json, const std::string& key) {
    const double count = json.at(key).get<double>();
    if (count < 0 || count > std::numeric_limits<int>::max() || count != std::floor(count)) {
        throw InputError(key, json.at(key).dump() + " is not a count");
    }
    return static_cast<int>(count);
}

std::size_t indexInShard(const SweepJson& json, const std::string& key) {
    return static_cast<std::size_t>(countInShard(json, key));
}

Engine engineInShard(const std::string& name) {
    for (const Engine engine : {Engine::Flow, Engine::Packet}) {
        if (name == nameOf(engine)) {
            return engine;
        }
    }
    throw InputError("engine", inQuotes(name) + " is neither flow nor packet");
}

/// Gives `read` the line's JSON, and turns whatever is amiss in it into `problem`.
template <typename Read>
auto readShardLine(std::string_view line, const std::string& problem, Read read) {
    constexpr int deepest = 16;
    try {
        return read(SweepJson::parse(line, [&](int depth, SweepJson::parse_event_t, SweepJson&) {
            return depth <= deepest ? true : throw InputError({}, problem);
        }));
    } catch (const SweepJson::exception&) {
        throw InputError({}, problem);
    }
}

} // namespace

std::string sweepToJson(const Sweep& sweep) {
    SweepJson json = planToJson(sweep.plan);
    SweepJson& points = json["points"] = SweepJson::array();
    for (std::size_t index = 0; index < sweep.points.size(); ++index) {
        if (const std::optional<SweepPoint>& point = sweep.points[index]) {
            SweepJson at;
            for (const Value& value : sweep.plan.valuesAt(index)) {
                const std::string key = sweep.plan.axes[at.size()].setting.path();
                at[key] = sweptValueToJson(value);
            }
            points.push_back({{"at", at}});
            addPointToJson(*point, points.back());
        }
    }
    return sweepText(json, 2);
}

std::string headingToLine(const ShardHeading& heading) {
    SweepJson json{{"format", shardFormat},
                   {"release", heading.release},
                   {"shard", heading.shard.number},
                   {"shards", heading.shard.count}};
    json.update(planToJson(heading.plan));
    json["max_seconds"] = heading.plan.mostPacketTime.count();
    json["scenario"] = SweepJson::parse(scenarioToJson(heading.plan.scenario));
    return sweepText(json, -1);
}

ShardHeading headingFromLine(std::string_view line) {
    const std::string problem = "is not a shard of a sweep";
    return readShardLine(line, problem, [&](const SweepJson& json) {
        if (json.at("format") != shardFormat) {
            throw InputError({}, problem);
        }
        if (json.at("version") != sweepVersion) {
            throw InputError({}, "is a shard in the format of another release");
        }
        ShardHeading heading{{.scenario = parseScenario(json.at("scenario").dump()),
                              .runs = countInShard(json, "runs"),
                              .job = indexInShard(json, "job"),
                              .engine = engineInShard(json.at("engine").get<std::string>()),
                              .mostPacketTime = Seconds{json.at("max_seconds").get<double>()}},
                             {indexInShard(json, "shard"), indexInShard(json, "shards")},
                             json.at("release")};
        for (const SweepJson& given : json.at("axes")) {
            SweepAxis& axis =
                heading.plan.axes.emplace_back(SweepAxis{findSetting(given.at("key").get<std::string>())});
            for (const SweepJson& value : given.at("values")) {
                axis.setting.check(axis.values.emplace_back(sweptValueFromJson(value)));
            }
        }
        heading.plan.check();
        const Shard shard = heading.shard;
        if (heading.plan.size() == 0 || shard.number < 1 || shard.number > shard.count ||
            shard.count > mostSweepPoints) {
            throw InputError({}, problem);
        }
        return heading;
    });
}

std::string pointToLine(std::size_t index, const SweepPoint& point) {
    SweepJson json{{"point", index}};
    addPointToJson(point, json);
    return sweepText(json, -1);
}

std::pair<std::size_t, SweepPoint> pointFromLine(std::string_view line) {
    return readShardLine(line, "is not a point of a sweep", [](const SweepJson& json) {
        SweepPoint point{.warnings = json.at("warnings"),
                         .problem =
                             json.at("problem").is_null() ? "" : json.at("problem").get<std::string>()};
        for (std::size_t index = 0; index < point.figures.size(); ++index) {
            const std::string key(sweepFigures()[index].key);
            if (!json.at(key).is_null()) {
                SweepReading& reading = point.figures[index].emplace(SweepReading{json.at(key)});
                if (sweepFigures()[index].hasInterval && !json.at(key + "_low").is_null()) {
                    reading.interval.emplace(json.at(key + "_low").get<double>(),
                                             json.at(key + "_high").get<double>());
                }
            }
        }
        return std::pair(indexInShard(json, "point"), std::move(point));
    });
}

} // namespace stallscope
