#include "core/lesson/page_progress.h"

namespace stallscope {
namespace {

PageTexts openingOf(const LessonPage& page, const std::function<std::string(const LessonText&)>& write) {
    PageTexts opening{write(page.text), write(page.question), {}, write(page.task)};
    for (const Prediction& option : page.options) {
        opening.options.push_back(write(option.text));
    }
    return opening;
}

} // namespace

PageTexts outlinePage(const LessonPage& page) {
    return openingOf(page, &LessonText::outline);
}

PageTexts openPage(const LessonPage& page, LessonSimulator& simulator, const std::stop_token& stop) {
    const Lookup lookup = simulator.lookupFor(page, page.start, stop);
    return openingOf(page, [&](const LessonText& text) { return text.filledIn(lookup); });
}

PageProgress assessPage(const LessonPage& page, const Scenario& onScreen, LessonSimulator& simulator,
                        const std::stop_token& stop) {
    const Lookup lookup = simulator.lookupFor(page, onScreen, stop);
    PageProgress outcome{page.goal ? page.goal->holds(lookup) : onScreen == page.solved};
    if (!outcome.meetsGoal) {
        return outcome;
    }
    for (const Expression& claim : page.claims) {
        if (!claim.holds(lookup)) {
            outcome.falseClaims.push_back(&claim);
        }
    }
    if (outcome.isReached()) {
        for (std::size_t index = 0; index < page.options.size(); ++index) {
            if (page.options[index].rightIf.holds(lookup)) {
                outcome.rightOptions.push_back(index);
            }
        }
        outcome.explanation = page.explanation.filledIn(lookup);
    }
    return outcome;
}

} // namespace stallscope
