#include "core/lesson/lesson_json.h"

#include "core/base/text.h"
#include "core/base/text_file.h"
#include "core/lesson/figure_name.h"
#include "core/scenario/editing.h"
#include "core/scenario/json/json_fields.h"
#include "core/scenario/json/lenient_json.h"
#include "core/scenario/json/scenario_json.h"

#include <nlohmann/json.hpp>

namespace stallscope {
namespace {

using nlohmann::json;

constexpr std::size_t maxPages = 100;
constexpr std::size_t maxOptions = 5;
constexpr std::size_t maxInPage = 32;

template <typename Parsed>
Parsed withKnownNames(const json& source, const LessonPage& page) {
    Parsed parsed(textIn(source));
    for (const std::string& name : parsed.names()) {
        static_cast<void>(FigureName(name, page));
    }
    return parsed;
}

void readCases(const json& cases, LessonPage& page) {
    if (!cases.is_object() || cases.size() > maxInPage) {
        throw InputError({}, "use an object in { }, with at most " + std::to_string(maxInPage) + " names");
    }
    for (const auto& entry : cases.items()) {
        if (!canNameCase(entry.key())) {
            throw InputError({},
                             inQuotes(entry.key()) +
                                 " cannot name a case; use lower-case letters, digits and _, and not start, "
                                 "solved or a part of a scenario");
        }
        page.cases[entry.key()] = withOverrides(page.solved, textsIn(entry.value()));
    }
}

/// The claims of a lesson rest on the defaults of its version.
Scenario scenarioInLesson(const json& value, int version) {
    return version == 1 ? parseVersion1Scenario(value.dump()) : parseScenario(value.dump());
}

void readScenarios(const JsonFields& fields, int version, LessonPage& page) {
    fields.read("scenario", [&](const json& value) { page.start = scenarioInLesson(value, version); });
    fields.read("set", [&](const json& value) { page.start = withOverrides(page.start, textsIn(value)); });
    page.solved = page.start;
    fields.read("solution",
                [&](const json& value) { page.solved = withOverrides(page.start, textsIn(value)); });
    fields.read("cases", [&](const json& value) { readCases(value, page); });
    fields.readEach("puzzle", maxInPage, [&](const json& fault) {
        page.puzzle.push_back(parseScenario(json{{"faults", json::array({fault})}}.dump()).faults.front());
    });
    fields.read("engine", [&](const json& value) {
        page.engine = foldedName(textIn(value)) == nameOf(Engine::Packet) ? Engine::Packet : Engine::Flow;
        if (foldedName(textIn(value)) != nameOf(page.engine)) {
            throw InputError({}, quotedJson(value) + " is not allowed; use flow or packet");
        }
    });
}

View readView(const json& value) {
    const auto* found = std::ranges::find(viewNames, foldedName(textIn(value)), foldedName);
    if (found == viewNames.end()) {
        const std::vector<std::string> names(viewNames.begin(), viewNames.end());
        throw InputError({}, quotedJson(value) + " is not a view; use one of " + join(names, ", "));
    }
    return static_cast<View>(found - viewNames.begin());
}

void readPrediction(const JsonFields& fields, LessonPage& page) {
    fields.readEach("options", maxOptions, [&](const json& value) {
        const JsonFields option(value, {"text", "right_if"});
        option.require("text");
        option.require("right_if");
        LessonText text;
        option.read("text", [&](const json& source) { text = withKnownNames<LessonText>(source, page); });
        option.read("right_if", [&](const json& source) {
            page.options.push_back({text, withKnownNames<Expression>(source, page)});
        });
    });
    if (page.question.empty() ? !page.options.empty() : page.options.size() < 2) {
        throw InputError("options", "a question and two or more options go together");
    }
}

void readTask(const JsonFields& fields, LessonPage& page) {
    fields.readEach("controls", maxInPage, [&](const json& key) {
        page.controls.push_back(findSetting(textIn(key)));
        if (!page.controls.back().existsIn(page.start)) {
            throw InputError(textIn(key), "the scenario has no such element");
        }
    });
    fields.read("goal", [&](const json& value) { page.goal = withKnownNames<Expression>(value, page); });
    if (page.isPuzzle()) {
        if (page.goal || fields.has("solution") || !page.controls.empty() || page.engine == Engine::Packet) {
            throw InputError("puzzle", "it goes with no goal, solution, controls or packet engine");
        }
    } else if (!page.task.empty() || page.goal) {
        for (const std::string_view key : {"task", "controls", "goal", "solution"}) {
            fields.require(key, "a task, its controls, a goal and a solution go together");
        }
    }
}

LessonPage readPage(const json& source, const Scenario& before, int version) {
    const JsonFields fields(source, {"title", "scenario", "set", "text", "question", "options", "task",
                                     "controls", "goal", "solution", "explanation", "claims", "cases",
                                     "watch", "engine", "puzzle"});
    fields.require("title");
    fields.require("text");
    LessonPage page{.title = fields.text("title"), .start = before};
    readScenarios(fields, version, page);
    for (const auto& [key, member] :
         {std::pair("text", &page.text), std::pair("question", &page.question), std::pair("task", &page.task),
          std::pair("explanation", &page.explanation)}) {
        fields.read(
            key, [&, text = member](const json& value) { *text = withKnownNames<LessonText>(value, page); });
    }
    fields.read("watch", [&](const json& value) { page.watched = readView(value); });
    readPrediction(fields, page);
    readTask(fields, page);
    fields.readEach("claims", maxInPage, [&](const json& value) {
        page.claims.push_back(withKnownNames<Expression>(value, page));
    });
    return page;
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
        readFormatVersion(root["version"], lessonVersion);
    }
    if (root.contains("fabric") || root.contains("jobs")) {
        throw InputError({}, "this is a scenario, not a lesson");
    }
    const JsonFields fields(root, {"version", "title", "summary", "minutes", "scenario", "steps"});
    int version = lessonVersion;
    fields.read("version", [&](const json& value) { version = readFormatVersion(value, lessonVersion); });
    fields.require("title");
    Lesson lesson{fields.text("title"), fields.text("summary")};
    fields.read("minutes", [&](const json& value) { lesson.minutes = readMinutes(value); });
    Scenario scenario = scenarioInLesson(json::object(), version);
    fields.read("scenario", [&](const json& value) { scenario = scenarioInLesson(value, version); });
    fields.readEach("steps", maxPages, [&](const json& value) {
        lesson.pages.push_back(readPage(value, scenario, version));
        scenario = lesson.pages.back().solved;
    });
    if (lesson.pages.empty()) {
        throw InputError("steps", "a lesson needs at least one");
    }
    return lesson;
}

Lesson loadLesson(const std::filesystem::path& file) {
    return parseNamed(file.string(), readTextFile(file, "lesson"), parseLesson);
}

} // namespace stallscope
