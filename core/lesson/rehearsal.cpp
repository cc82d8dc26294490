#include "core/lesson/rehearsal.h"

#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/scenario/editing.h"
#include "core/study/reduction.h"

#include <cmath>

namespace stallscope {
namespace {

/// "step_mean < 2ms does not hold: step_mean is 3.1 ms"
std::string describeFalse(const Expression& condition, const Lookup& lookup) {
    std::vector<std::string> values;
    for (const std::string& name : condition.names()) {
        const Reading value = lookup(name);
        values.push_back(name + (std::isfinite(value.number) ? " is " + value.text() : " has no value"));
    }
    return condition.source() + " does not hold: " + join(values, ", ");
}

bool controlsReachSolution(const LessonStep& step) {
    Scenario reached = step.start;
    for (const Setting& control : step.controls) {
        if (!control.appliesTo(reached) || !control.whyInactive(reached).empty()) {
            if (control.valueIn(reached) != control.valueIn(step.solved)) {
                return false;
            }
        }
        reached = withSetting(reached, control, control.valueIn(step.solved));
    }
    return reached == step.solved;
}

void checkTask(const LessonStep& step, LessonLab& lab, const std::stop_token& stop,
               std::vector<std::string>& problems) {
    if (step.goal && step.goal->holds(lab.lookupFor(step, step.start, stop))) {
        problems.emplace_back("The goal holds before the learner does anything.");
    }
    if (step.goal && !controlsReachSolution(step)) {
        problems.emplace_back("The controls, used in their order, do not lead to the solution.");
    }
    if (step.engine == Engine::Packet) {
        for (const Scenario* scenario : {&step.start, &step.solved}) {
            if (const Reduction cut = reduceForPackets(*scenario, lessonPacketBudget, stop);
                !cut.changes.empty()) {
                problems.push_back("The packet engine would not play the scenario as it stands. " +
                                   cut.statement());
            }
        }
    }
}

void rehearse(const LessonStep& step, LessonLab& lab, const std::stop_token& stop, Rehearsal& rehearsal) {
    rehearsal.opening = openStep(step, lab, stop);
    checkTask(step, lab, stop, rehearsal.problems);
    const StepJudgement outcome = judgeStep(step, step.solved, lab, stop);
    const Lookup lookup = lab.lookupFor(step, step.solved, stop);
    if (!outcome.meetsGoal) {
        rehearsal.problems.push_back("After the solution, the goal " + describeFalse(*step.goal, lookup));
    }
    for (const Expression* claim : outcome.falseClaims) {
        rehearsal.problems.push_back("The claim " + describeFalse(*claim, lookup));
    }
    if (outcome.rightOptions.size() == 1) {
        rehearsal.rightOption = outcome.rightOptions.front();
    } else if (outcome.isReached() && !step.options.empty()) {
        rehearsal.problems.push_back(std::to_string(outcome.rightOptions.size()) +
                                     " options are right, and one should be.");
    }
    rehearsal.explanation = step.explanation.filledIn(lookup);
}

} // namespace

Rehearsal rehearseStep(const Lesson& lesson, std::size_t index, PuzzleNumber number, LessonLab& lab,
                       const std::stop_token& stop) {
    Rehearsal rehearsal{outlineStep(lesson.steps.at(index))};
    try {
        rehearse(drawPuzzle(lesson, index, number, lab, stop), lab, stop, rehearsal);
    } catch (const InputError& error) {
        rehearsal.problems.emplace_back(error.what());
    }
    return rehearsal;
}

} // namespace stallscope
