#include "core/lesson/page_progress.h"

#include "core/base/input_error.h"

namespace stallscope {
namespace {

PageTexts openingOf(const LessonPage& page, const std::function<std::string(const LessonText&)>& write) {
    PageTexts opening{write(page.text), write(page.question), {}, write(page.task), write(page.notes)};
    for (const Prediction& option : page.options) {
        opening.options.push_back(write(option.text));
    }
    return opening;
}

std::optional<std::string> filledInIfPossible(const LessonText& text, const Lookup& lookup) {
    try {
        return text.filledIn(lookup);
    } catch (const InputError&) {
        return std::nullopt;
    }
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

PagePicture outlinePicture(const LessonPage& page) {
    PagePicture picture{page.caption.outline()};
    for (const PageFigure& figure : page.figures) {
        picture.figures.push_back({figure.label, "…"});
    }
    return picture;
}

PagePicture describePicture(const LessonPage& page, const Scenario& onScreen, bool isExplained,
                            LessonSimulator& simulator, const std::stop_token& stop) {
    const Lookup lookup = simulator.lookupFor(page, onScreen, stop);
    const Lookup atStart = simulator.lookupFor(page, page.start, stop);
    PagePicture picture{.caption = filledInIfPossible(page.caption, lookup).value_or(page.caption.outline()),
                        .selected = filledInIfPossible(page.selected, lookup).value_or("")};
    for (const PageFigure& figure : page.figures) {
        const std::string value = filledInIfPossible(figure.value, lookup).value_or("–");
        const std::string before = filledInIfPossible(figure.value, atStart).value_or(value);
        picture.figures.push_back({figure.label, value, before == value ? "" : before});
    }
    for (const PageLabel& label : page.labels) {
        const std::optional<std::string> text =
            isExplained || label.showsFromStart ? filledInIfPossible(label.text, lookup) : std::nullopt;
        if (text) {
            picture.labels.push_back(
                {*text, filledInIfPossible(label.on, lookup).value_or(""),
                 label.at ? std::optional(label.at->evaluate(lookup).number) : std::nullopt});
        }
    }
    return picture;
}

} // namespace stallscope
