#include "core/lesson/step_play.h"

namespace stallscope {
namespace {

StepOpening openingOf(const LessonStep& step, const std::function<std::string(const LessonText&)>& write) {
    StepOpening opening{write(step.text), write(step.question), {}, write(step.task)};
    for (const Prediction& option : step.options) {
        opening.options.push_back(write(option.text));
    }
    return opening;
}

} // namespace

StepOpening outlineStep(const LessonStep& step) {
    return openingOf(step, &LessonText::outline);
}

StepOpening openStep(const LessonStep& step, LessonLab& lab, const std::stop_token& stop) {
    const Lookup lookup = lab.lookupFor(step, step.start, stop);
    return openingOf(step, [&](const LessonText& text) { return text.filledIn(lookup); });
}

StepJudgement judgeStep(const LessonStep& step, const Scenario& onScreen, LessonLab& lab,
                        const std::stop_token& stop) {
    const Lookup lookup = lab.lookupFor(step, onScreen, stop);
    StepJudgement outcome{step.goal ? step.goal->holds(lookup) : onScreen == step.solved};
    if (!outcome.meetsGoal) {
        return outcome;
    }
    for (const Expression& claim : step.claims) {
        if (!claim.holds(lookup)) {
            outcome.falseClaims.push_back(&claim);
        }
    }
    if (outcome.isReached()) {
        for (std::size_t index = 0; index < step.options.size(); ++index) {
            if (step.options[index].rightIf.holds(lookup)) {
                outcome.rightOptions.push_back(index);
            }
        }
        outcome.explanation = step.explanation.filledIn(lookup);
    }
    return outcome;
}

} // namespace stallscope
