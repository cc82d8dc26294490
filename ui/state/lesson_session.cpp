#include "ui/state/lesson_session.h"

#include "core/base/format.h"
#include "core/base/input_error.h"
#include "ui/state/built_in_lessons.h"
#include "ui/state/qt_text.h"

namespace stallscope::ui {

LessonSession::LessonSession(Workspace& workspace) : workspace_(workspace) {
    connect(&workspace.document, &Document::fileChanged, this, [this] {
        if (lesson_ && workspace_.document.use() == DocumentUse::Work) {
            forget();
        }
    });
    connect(&workspace.document, &Document::scenarioChanged, this, &LessonSession::followScenario);
    connect(&workspace.document, &Document::dragEnded, this, &LessonSession::followScenario);
    connect(&workspace.runner, &StudyRunner::changed, this, &LessonSession::judgeIfSettled);
    connect(&workspace.check, &PacketCheck::changed, this, &LessonSession::judgeIfSettled);
    connect(&work_, &BackgroundWork::failed, this, [this](const QString& cause) {
        remark_ = tr("The lesson cannot go on from here: %1").arg(cause);
    });
    connect(&work_, &BackgroundWork::ended, this, &LessonSession::changed);
}

void LessonSession::begin(std::shared_ptr<const Lesson> lesson, std::size_t step) {
    lesson_ = std::move(lesson);
    enter(step);
}

void LessonSession::leave() {
    if (lesson_) {
        Document& document = workspace_.document;
        document.reset(document.hidesFaults() ? step_->solved : document.scenario());
    }
}

void LessonSession::forget() {
    lesson_.reset();
    work_.cancel();
    emit stepEntered();
}

std::optional<std::size_t> LessonSession::lessonNumber() const {
    const auto found = std::ranges::find(builtInLessons(), lesson_);
    return found == builtInLessons().end() ? std::nullopt
                                           : std::optional<std::size_t>(found - builtInLessons().begin() + 1);
}

LessonPhase LessonSession::phase() const {
    if (!hasPredicted_) {
        return LessonPhase::Predicting;
    }
    return outcome_ ? LessonPhase::Explained : LessonPhase::Trying;
}

bool LessonSession::isSettled() const {
    return !lesson_ ||
           (!work_.isBusy() &&
            (judged_ == workspace_.document.scenario() || !remark_.isEmpty() ||
             !workspace_.runner.error().isEmpty() ||
             (step_->engine == Engine::Packet && !workspace_.check.isRunning() && !settledResult())));
}

void LessonSession::enter(std::size_t index) {
    work_.cancel();
    index_ = index;
    step_ = std::make_shared<LessonStep>(lesson_->steps.at(index));
    opening_ = outlineStep(*step_);
    // Nothing is judged until the document has the step's scenario.
    isDrawn_ = false;
    hasPredicted_ = false;
    accusations_ = 0;
    prediction_.reset();
    judged_.reset();
    outcome_.reset();
    remark_.clear();
    workspace_.selection.selectElement({});
    workspace_.selection.select("jobs", {});
    workspace_.baseline.clear();
    workspace_.document.reset(step_->start, {},
                              step_->isPuzzle() ? DocumentUse::Puzzle : DocumentUse::Lesson);
    if (step_->watched == Watched::Compare && !step_->isPuzzle()) {
        workspace_.baseline.pin();
    }
    isDrawn_ = !step_->isPuzzle();
    if (step_->isPuzzle()) {
        drawInBackground();
    }
    emit stepEntered();
    if (step_->options.empty()) {
        predict({});
    }
    followScenario();
}

void LessonSession::drawInBackground() {
    work_.start([this, lesson = lesson_, index = index_,
                 number = puzzleNumber_](const std::stop_token& stop) {
        return [this, drawn = std::make_shared<LessonStep>(drawPuzzle(*lesson, index, number, lab_, stop))] {
            step_ = drawn;
            isDrawn_ = true;
            workspace_.document.reset(step_->start, {}, DocumentUse::Puzzle);
        };
    });
}

void LessonSession::predict(std::optional<std::size_t> option) {
    if (!lesson_ || std::exchange(hasPredicted_, true)) {
        return;
    }
    prediction_ = option;
    if (!step_->goal && !step_->isPuzzle()) {
        showSolution();
    }
    emit changed();
}

void LessonSession::showSolution() {
    if (!isDrawn_) {
        return;
    }
    hasPredicted_ = true;
    if (workspace_.document.hidesFaults()) {
        accusations_ = 0;
        workspace_.document.reset(step_->solved, {}, DocumentUse::Lesson);
    } else {
        workspace_.document.edit(step_->solved, tr("Show Me"));
    }
    followScenario();
}

void LessonSession::advance() {
    if (phase() == LessonPhase::Predicting) {
        predict({});
    } else if (phase() == LessonPhase::Trying &&
               (workspace_.document.scenario() != step_->solved || !isSettled())) {
        showSolution();
    } else {
        // With the solution on screen and no explanation, the lesson is at fault and must not trap anyone.
        goOn();
    }
}

void LessonSession::goOn() {
    const std::optional<std::size_t> number = lessonNumber();
    if (index_ + 1 < lesson_->steps.size()) {
        enter(index_ + 1);
    } else if (number && *number < builtInLessons().size()) {
        begin(builtInLessons()[*number]);
    } else {
        leave();
    }
}

void LessonSession::goBack() {
    if (index_ > 0) {
        enter(index_ - 1);
    } else if (canGoBack()) {
        const std::shared_ptr<const Lesson>& before = builtInLessons()[*lessonNumber() - 2];
        begin(before, before->steps.size() - 1);
    }
}

void LessonSession::setPuzzleNumber(PuzzleNumber number) {
    if (std::exchange(puzzleNumber_, number) != number && lesson_ && step_->isPuzzle()) {
        restartStep();
    }
}

void LessonSession::accuse(const std::string& element) {
    const std::shared_ptr<const Result> result = settledResult();
    if (!isDrawn_ || !workspace_.document.hidesFaults() || !result) {
        return;
    }
    try {
        const bool isRight = isCulprit(element, step_->start, *result->fabric);
        const int attempts = ++accusations_;
        if (isRight) {
            showSolution();
            accusations_ = attempts;
        } else {
            remark_ = tr("%1 was sound. With a new one the mean step still takes %2.")
                          .arg(toQString(element),
                               toQString(formatDuration(Seconds{result->jobs.front().meanStep.value})));
        }
    } catch (const InputError& error) {
        remark_ = QString::fromUtf8(error.what());
    }
    emit changed();
}

void LessonSession::followScenario() {
    if (!lesson_ || !isDrawn_) {
        return;
    }
    if (judged_ != workspace_.document.scenario()) {
        judged_.reset();
        remark_.clear();
    }
    if (step_->engine == Engine::Packet && !workspace_.document.isDragging()) {
        workspace_.check.setBudget(lessonPacketBudget);
        if (!workspace_.check.isCurrent()) {
            workspace_.check.start();
        }
    }
    judgeIfSettled();
    emit changed();
}

std::shared_ptr<const Result> LessonSession::settledResult() const {
    if (step_->engine == Engine::Packet) {
        return workspace_.check.isCurrent() ? workspace_.check.finished()->results.packet : nullptr;
    }
    const StudyRunner& runner = workspace_.runner;
    return runner.isCurrent() && runner.result()->settled() ? runner.result() : nullptr;
}

void LessonSession::judgeIfSettled() {
    const Document& document = workspace_.document;
    if (!lesson_ || !isDrawn_ || document.isDragging() || judged_ == document.scenario() ||
        !settledResult()) {
        return;
    }
    judged_ = document.scenario();
    // A puzzle's result has no diagnosis, and the lab has had the whole one since the draw.
    work_.start([this, step = step_, scenario = *judged_,
                 result = step_->isPuzzle() ? nullptr : settledResult()](const std::stop_token& stop) {
        if (result) {
            lab_.offer(scenario, result);
        }
        return [this, scenario, opening = openStep(*step, lab_, stop),
                outcome = judgeStep(*step, scenario, lab_, stop)] { receive(scenario, opening, outcome); };
    });
}

void LessonSession::receive(const Scenario& judged, const StepOpening& opening,
                            const StepJudgement& outcome) {
    opening_ = opening;
    if (outcome.isReached()) {
        outcome_ = outcome;
        reached_ = judged;
    } else if (judged == workspace_.document.scenario() && judged == step_->solved) {
        remark_ =
            tr("This lesson expects “%1”, which does not hold.")
                .arg(toQString((outcome.meetsGoal ? *outcome.falseClaims.front() : *step_->goal).source()));
    } else if (judged == workspace_.document.scenario() && judged != step_->start && !outcome_) {
        remark_ = outcome.meetsGoal
                      ? tr("That does not show what this step is about. Try a nearer value, or Show me.")
                      : tr("Not there yet.");
    }
}

} // namespace stallscope::ui
