#pragma once

#include "core/lesson/lesson_lab.h"

/// A step's texts with their figures, and whether the learner has got there. These throw as LessonLab does.
namespace stallscope {

struct StepOpening {
    std::string text;
    std::string question;
    std::vector<std::string> options;
    std::string task;
};

struct StepJudgement {
    bool meetsGoal = false;
    /// Once the goal is met: those that do not hold.
    std::vector<const Expression*> falseClaims;
    /// Once it is reached.
    std::vector<std::size_t> rightOptions;
    std::string explanation;

    bool isReached() const { return meetsGoal && falseClaims.empty(); }
};

/// Simulates nothing, and has "…" for each figure.
StepOpening outlineStep(const LessonStep& step);
StepOpening openStep(const LessonStep& step, LessonLab& lab, const std::stop_token& stop = {});
/// A step without a goal is reached by its solution alone.
StepJudgement judgeStep(const LessonStep& step, const Scenario& onScreen, LessonLab& lab,
                        const std::stop_token& stop = {});

} // namespace stallscope
