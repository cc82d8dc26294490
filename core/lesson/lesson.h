#pragma once

#include "core/lesson/lesson_text.h"
#include "core/scenario/parameter.h"
#include "core/study/result.h"

#include <map>

/// A lesson as its file gives it. docs/lesson-format.md describes each part.
namespace stallscope {

/// What a step can point at. In files they have the names below, in this order.
enum class Watched {
    Headline,
    Fabric,
    StallProbability,
    StallsPerStep,
    StepTime,
    Jct,
    Barrier,
    Overview,
    Timeline,
    Diagnose,
    Compare,
    Sweep,
    Packets,
    Details,
    Jobs,
    Calculator,
    SlowEvent,
    Suspects,
    Steps,
    TimeLost,
    Remedies
};

inline constexpr std::array<std::string_view, 21> watchedNames{"headline",
                                                               "fabric",
                                                               "stall-probability",
                                                               "stalls-per-step",
                                                               "step-time",
                                                               "jct",
                                                               "barrier",
                                                               "overview",
                                                               "timeline",
                                                               "diagnose",
                                                               "compare",
                                                               "sweep",
                                                               "packets",
                                                               "details",
                                                               "jobs",
                                                               "calculator",
                                                               "training-vs-inference",
                                                               "suspects",
                                                               "steps",
                                                               "time-lost",
                                                               "remedies"};

struct Prediction {
    LessonText text;
    Expression rightIf;
};

struct LessonStep {
    std::string title;
    Scenario start;
    Scenario solved;
    /// Further scenarios to take figures from.
    std::map<std::string, Scenario> cases;
    Engine engine = Engine::Flow;
    std::optional<Watched> watched;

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
    std::vector<LessonStep> steps;
};

} // namespace stallscope
