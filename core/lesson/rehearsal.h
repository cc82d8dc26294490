#pragma once

#include "core/lesson/puzzle.h"
#include "core/lesson/step_play.h"

namespace stallscope {

/// A step played as its author means it.
struct Rehearsal {
    StepOpening opening;
    std::optional<std::size_t> rightOption;
    std::string explanation;
    /// What a learner would trip over: a false claim, a goal out of reach, a prediction with no one answer.
    std::vector<std::string> problems;
};

/// Throws Cancelled when stopped.
Rehearsal rehearseStep(const Lesson& lesson, std::size_t index, PuzzleNumber number, LessonLab& lab,
                       const std::stop_token& stop = {});

} // namespace stallscope
