#include "core/lesson/page_check.h"

#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/scenario/editing.h"
#include "core/study/scale_down.h"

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

bool controlsReachSolution(const LessonPage& page) {
    Scenario reached = page.start;
    for (const Setting& control : page.controls) {
        if (!control.appliesTo(reached) || !control.whyInactive(reached).empty()) {
            if (control.valueIn(reached) != control.valueIn(page.solved)) {
                return false;
            }
        }
        reached = withSetting(reached, control, control.valueIn(page.solved));
    }
    return reached == page.solved;
}

void checkTask(const LessonPage& page, LessonSimulator& simulator, const std::stop_token& stop,
               std::vector<std::string>& problems) {
    if (page.goal && page.goal->holds(simulator.lookupFor(page, page.start, stop))) {
        problems.emplace_back("The goal holds before the learner does anything.");
    }
    if (page.goal && !controlsReachSolution(page)) {
        problems.emplace_back("The controls, used in their order, do not lead to the solution.");
    }
    if (page.engine == Engine::Packet) {
        for (const Scenario* scenario : {&page.start, &page.solved}) {
            if (const ScaleDown cut = scaleDownForPackets(*scenario, lessonPacketBudget, stop);
                !cut.changes.empty()) {
                problems.push_back("The packet engine would not simulate the scenario as it stands. " +
                                   cut.statement());
            }
        }
    }
}

void runChecks(const LessonPage& page, LessonSimulator& simulator, const std::stop_token& stop,
               PageCheck& check) {
    check.opening = openPage(page, simulator, stop);
    checkTask(page, simulator, stop, check.problems);
    const PageProgress outcome = assessPage(page, page.solved, simulator, stop);
    const Lookup lookup = simulator.lookupFor(page, page.solved, stop);
    if (!outcome.meetsGoal) {
        check.problems.push_back("After the solution, the goal " + describeFalse(*page.goal, lookup));
    }
    for (const Expression* claim : outcome.falseClaims) {
        check.problems.push_back("The claim " + describeFalse(*claim, lookup));
    }
    if (outcome.rightOptions.size() == 1) {
        check.rightOption = outcome.rightOptions.front();
    } else if (outcome.isReached() && !page.options.empty()) {
        check.problems.push_back(std::to_string(outcome.rightOptions.size()) +
                                 " options are right, and one should be.");
    }
    check.explanation = page.explanation.filledIn(lookup);
}

} // namespace

PageCheck checkPage(const Lesson& lesson, std::size_t index, PuzzleNumber number, LessonSimulator& simulator,
                    const std::stop_token& stop) {
    PageCheck check{outlinePage(lesson.pages.at(index))};
    try {
        runChecks(drawPuzzle(lesson, index, number, simulator, stop), simulator, stop, check);
    } catch (const InputError& error) {
        check.problems.emplace_back(error.what());
    }
    return check;
}

} // namespace stallscope
