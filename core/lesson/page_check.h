#pragma once

#include "core/lesson/page_progress.h"
#include "core/lesson/puzzle.h"
#include "core/scenario/json/json_problems.h"

namespace stallscope {

/// A page worked through as its author means it.
struct PageCheck {
    PageTexts opening;
    std::optional<std::size_t> rightOption;
    std::string explanation;
    /// What a learner would trip over: a false claim, a goal out of reach, a prediction with no one answer.
    std::vector<LineProblem> problems;
};

/// Throws Cancelled when stopped.
PageCheck checkPage(const Lesson& lesson, std::size_t index, PuzzleNumber number, LessonSimulator& simulator,
                    const std::stop_token& stop = {});

} // namespace stallscope
