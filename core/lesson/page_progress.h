#pragma once

#include "core/lesson/lesson_simulator.h"

/// A page's texts with their figures, and whether the learner has got there. These throw as LessonSimulator
/// does.
namespace stallscope {

struct PageTexts {
    std::string text;
    std::string question;
    std::vector<std::string> options;
    std::string task;
};

struct PageProgress {
    bool meetsGoal = false;
    /// Once the goal is met: those that do not hold.
    std::vector<const Expression*> falseClaims;
    /// Once it is reached.
    std::vector<std::size_t> rightOptions;
    std::string explanation;

    bool isReached() const { return meetsGoal && falseClaims.empty(); }
};

/// Simulates nothing, and has "…" for each figure.
PageTexts outlinePage(const LessonPage& page);
PageTexts openPage(const LessonPage& page, LessonSimulator& simulator, const std::stop_token& stop = {});
/// A page without a goal is reached by its solution alone.
PageProgress assessPage(const LessonPage& page, const Scenario& onScreen, LessonSimulator& simulator,
                        const std::stop_token& stop = {});

} // namespace stallscope
