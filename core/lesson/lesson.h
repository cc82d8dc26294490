#pragma once

#include "core/lesson/lesson_text.h"
#include "core/lesson/view.h"
#include "core/scenario/parameters/parameter.h"
#include "core/study/result.h"

#include <map>

/// A lesson as its file gives it. docs/lesson-format.md describes each part.
namespace stallscope {

struct Prediction {
    LessonText text;
    Expression rightIf;
};

struct LessonPage {
    std::string title;
    Scenario start;
    Scenario solved;
    /// Further scenarios to take figures from.
    std::map<std::string, Scenario> cases;
    Engine engine = Engine::Flow;
    std::optional<View> watched;

    LessonText text;
    LessonText question;
    std::vector<Prediction> options;

    LessonText task;
    std::vector<Setting> controls;
    std::optional<Expression> goal;
    /// The faults, of which `drawPuzzle` hides one in `start`.
    std::vector<FaultSpec> puzzle;

    LessonText explanation;
    std::vector<Expression> claims;

    bool isPuzzle() const { return !puzzle.empty(); }
};

struct Lesson {
    std::string title;
    std::string summary;
    int minutes = 0;
    /// At least one.
    std::vector<LessonPage> pages;
};

} // namespace stallscope
