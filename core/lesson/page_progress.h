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
    std::string notes;
};

/// What stands on and around a page's picture.
struct PagePicture {
    struct Figure {
        std::string label;
        std::string value;
        /// At the page's start. Empty where it is the same.
        std::string before;
    };

    struct Label {
        std::string text;
        std::string on;
        std::optional<double> at;
    };

    std::string caption;
    std::vector<Figure> figures;
    std::vector<Label> labels;
    std::string selected;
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

PagePicture outlinePicture(const LessonPage& page);
/// A figure that has no value in that scenario is a dash, and a label that has none is left out.
PagePicture describePicture(const LessonPage& page, const Scenario& onScreen, bool isExplained,
                            LessonSimulator& simulator, const std::stop_token& stop = {});

} // namespace stallscope
