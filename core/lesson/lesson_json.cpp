#include "core/lesson/lesson_json.h"

#include "core/base/text.h"
#include "core/lesson/figure_name.h"
#include "core/scenario/editing.h"
#include "core/scenario/json_fields.h"
#include "core/scenario/lenient_json.h"
#include "core/scenario/scenario_json.h"
#include "core/scenario/text_file.h"

#include <nlohmann/json.hpp>

namespace stallscope {
namespace {

using nlohmann::json;

constexpr std::size_t mostSteps = 100;
constexpr std::size_t mostOptions = 5;
constexpr std::size_t mostInStep = 32;

template <typename Parsed>
Parsed withKnownNames(const json& source, const LessonStep& step) {
    Parsed parsed(textIn(source));
    for (const std::string& name : parsed.names()) {
        static_cast<void>(FigureName(name, step));
    }
    return parsed;
}

void readCases(const json& cases, LessonStep& step) {
    if (!cases.is_object() || cases.size() > mostInStep) {
        throw InputError({}, "use an object in { }, with at most " + std::to_string(mostInStep) + " names");
    }
    for (const auto& entry : cases.items()) {
        if (!canNameCase(entry.key())) {
            throw InputError({},
                             inQuotes(entry.key()) +
                                 " cannot name a case; use lower-case letters, digits and _, and not start, "
                                 "solved or a part of a scenario");
        }
        step.cases[entry.key()] = withOverrides(step.solved, textsIn(entry.value()));
    }
}

void readScenarios(const JsonFields& fields, LessonStep& step) {
    fields.read("scenario", [&](const json& value) { step.start = parseScenario(value.dump()); });
    fields.read("set", [&](const json& value) { step.start = withOverrides(step.start, textsIn(value)); });
    step.solved = step.start;
    fields.read("solution",
                [&](const json& value) { step.solved = withOverrides(step.start, textsIn(value)); });
    fields.read("cases", [&](const json& value) { readCases(value, step); });
    fields.readEach("puzzle", mostInStep, [&](const json& fault) {
        step.puzzle.push_back(parseScenario(json{{"faults", json::array({fault})}}.dump()).faults.front());
    });
    fields.read("engine", [&](const json& value) {
        step.engine = foldedName(textIn(value)) == nameOf(Engine::Packet) ? Engine::Packet : Engine::Flow;
        if (foldedName(textIn(value)) != nameOf(step.engine)) {
            throw InputError({}, quotedJson(value) + " is not allowed; use flow or packet");
        }
    });
}

Watched readWatched(const json& value) {
    const auto* found = std::ranges::find(watchedNames, foldedName(textIn(value)), foldedName);
    if (found == watchedNames.end()) {
        const std::vector<std::string> names(watchedNames.begin(), watchedNames.end());
        throw InputError({}, quotedJson(value) + " is not a view; use one of " + join(names, ", "));
    }
    return static_cast<Watched>(found - watchedNames.begin());
}

void readPrediction(const JsonFields& fields, LessonStep& step) {
    fields.readEach("options", mostOptions, [&](const json& value) {
        const JsonFields option(value, {"text", "right_if"});
        option.require("text");
        option.require("right_if");
        LessonText text;
        option.read("text", [&](const json& source) { text = withKnownNames<LessonText>(source, step); });
        option.read("right_if", [&](const json& source) {
            step.options.push_back({text, withKnownNames<Expression>(source, step)});
        });
    });
    if (step.question.empty() ? !step.options.empty() : step.options.size() < 2) {
        throw InputError("options", "a question and two or more options go together");
    }
}

void readTask(const JsonFields& fields, LessonStep& step) {
    fields.readEach("controls", mostInStep, [&](const json& key) {
        step.controls.push_back(findSetting(textIn(key)));
        if (!step.controls.back().existsIn(step.start)) {
            throw InputError(textIn(key), "the scenario has no such element");
        }
    });
    fields.read("goal", [&](const json& value) { step.goal = withKnownNames<Expression>(value, step); });
    if (step.isPuzzle()) {
        if (step.goal || fields.has("solution") || !step.controls.empty() || step.engine == Engine::Packet) {
            throw InputError("puzzle", "it goes with no goal, solution, controls or packet engine");
        }
    } else if (!step.task.empty() || step.goal) {
        for (const std::string_view key : {"task", "controls", "goal", "solution"}) {
            fields.require(key, "a task, its controls, a goal and a solution go together");
        }
    }
}

LessonStep readStep(const json& source, const Scenario& before) {
    const JsonFields fields(source, {"title", "scenario", "set", "text", "question", "options", "task",
                                     "controls", "goal", "solution", "explanation", "claims", "cases",
                                     "watch", "engine", "puzzle"});
    fields.require("title");
    fields.require("text");
    LessonStep step{.title = fields.text("title"), .start = before};
    readScenarios(fields, step);
    for (const auto& [key, member] :
         {std::pair("text", &step.text), std::pair("question", &step.question), std::pair("task", &step.task),
          std::pair("explanation", &step.explanation)}) {
        fields.read(
            key, [&, text = member](const json& value) { *text = withKnownNames<LessonText>(value, step); });
    }
    fields.read("watch", [&](const json& value) { step.watched = readWatched(value); });
    readPrediction(fields, step);
    readTask(fields, step);
    fields.readEach("claims", mostInStep, [&](const json& value) {
        step.claims.push_back(withKnownNames<Expression>(value, step));
    });
    return step;
}

int readMinutes(const json& value) {
    const std::string text(trimmed(value.is_string() ? textIn(value) : value.dump()));
    if (text.empty() || text.size() > 3 || text.find_first_not_of("0123456789") != std::string::npos) {
        throw InputError({}, quotedJson(value) + " is not allowed; use a whole number from 0 to 999");
    }
    return std::stoi(text);
}

} // namespace

Lesson parseLesson(std::string_view text) {
    const json root = parseLenientJson(text, "a lesson needs a title and steps");
    // First, since a newer release's keys would otherwise be called unknown.
    if (root.contains("version")) {
        checkFormatVersion(root["version"], lessonVersion);
    }
    if (root.contains("fabric") || root.contains("jobs")) {
        throw InputError({}, "this is a scenario, not a lesson");
    }
    const JsonFields fields(root, {"version", "title", "summary", "minutes", "scenario", "steps"});
    fields.read("version", [](const json& value) { checkFormatVersion(value, lessonVersion); });
    fields.require("title");
    Lesson lesson{fields.text("title"), fields.text("summary")};
    fields.read("minutes", [&](const json& value) { lesson.minutes = readMinutes(value); });
    Scenario scenario;
    fields.read("scenario", [&](const json& value) { scenario = parseScenario(value.dump()); });
    fields.readEach("steps", mostSteps, [&](const json& value) {
        lesson.steps.push_back(readStep(value, scenario));
        scenario = lesson.steps.back().solved;
    });
    if (lesson.steps.empty()) {
        throw InputError("steps", "a lesson needs at least one");
    }
    return lesson;
}

Lesson loadLesson(const std::filesystem::path& file) {
    return parseNamed(file.string(), readTextFile(file, "lesson"), parseLesson);
}

} // namespace stallscope
