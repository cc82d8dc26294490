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
    connect(&workspace.runner, &StudyRunner::changed, this, &LessonSession::assessIfSettled);
    connect(&workspace.check, &PacketCheck::changed, this, &LessonSession::assessIfSettled);
    connect(&work_, &BackgroundWork::failed, this, [this](const QString& cause) {
        remark_ = tr("The lesson cannot go on from here: %1").arg(cause);
    });
    connect(&work_, &BackgroundWork::ended, this, &LessonSession::changed);
}

void LessonSession::begin(std::shared_ptr<const Lesson> lesson, std::size_t page) {
    lesson_ = std::move(lesson);
    enter(page);
}

void LessonSession::leave() {
    if (lesson_) {
        Document& document = workspace_.document;
        document.reset(document.hidesFaults() ? page_->solved : document.scenario());
    }
}

void LessonSession::forget() {
    lesson_.reset();
    work_.cancel();
    emit pageEntered();
}

std::optional<std::size_t> LessonSession::lessonNumber() const {
    const auto found = std::ranges::find(builtInLessons(), lesson_);
    return found == builtInLessons().end() ? std::nullopt
                                           : std::optional<std::size_t>(found - builtInLessons().begin() + 1);
}

LessonState LessonSession::state() const {
    if (!hasPredicted_) {
        return LessonState::Predicting;
    }
    return outcome_ ? LessonState::Explained : LessonState::Trying;
}

bool LessonSession::isSettled() const {
    return !lesson_ ||
           (!work_.isBusy() &&
            (assessed_ == workspace_.document.scenario() || !remark_.isEmpty() ||
             !workspace_.runner.error().isEmpty() ||
             (page_->engine == Engine::Packet && !workspace_.check.isRunning() && !settledResult())));
}

void LessonSession::enter(std::size_t index) {
    work_.cancel();
    index_ = index;
    page_ = std::make_shared<LessonPage>(lesson_->pages.at(index));
    opening_ = outlinePage(*page_);
    // Nothing is assessed until the document has the page's scenario.
    isDrawn_ = false;
    hasPredicted_ = false;
    attempts_ = 0;
    prediction_.reset();
    assessed_.reset();
    outcome_.reset();
    remark_.clear();
    workspace_.selection.selectElement({});
    workspace_.selection.select("jobs", {});
    workspace_.baseline.clear();
    workspace_.document.reset(page_->start, {},
                              page_->isPuzzle() ? DocumentUse::Puzzle : DocumentUse::Lesson);
    if (page_->watched == View::Compare && !page_->isPuzzle()) {
        workspace_.baseline.pin();
    }
    isDrawn_ = !page_->isPuzzle();
    if (page_->isPuzzle()) {
        drawInBackground();
    }
    emit pageEntered();
    if (page_->options.empty()) {
        predict({});
    }
    followScenario();
}

void LessonSession::drawInBackground() {
    work_.start([this, lesson = lesson_, index = index_,
                 number = puzzleNumber_](const std::stop_token& stop) {
        return [this,
                drawn = std::make_shared<LessonPage>(drawPuzzle(*lesson, index, number, simulator_, stop))] {
            page_ = drawn;
            isDrawn_ = true;
            workspace_.document.reset(page_->start, {}, DocumentUse::Puzzle);
        };
    });
}

void LessonSession::predict(std::optional<std::size_t> option) {
    if (!lesson_ || std::exchange(hasPredicted_, true)) {
        return;
    }
    prediction_ = option;
    if (!page_->goal && !page_->isPuzzle()) {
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
        attempts_ = 0;
        workspace_.document.reset(page_->solved, {}, DocumentUse::Lesson);
    } else {
        workspace_.document.edit(page_->solved, tr("Show Me"));
    }
    followScenario();
}

void LessonSession::advance() {
    if (state() == LessonState::Predicting) {
        predict({});
    } else if (state() == LessonState::Trying &&
               (workspace_.document.scenario() != page_->solved || !isSettled())) {
        showSolution();
    } else {
        // With the solution on screen and no explanation, the lesson is at fault and must not trap anyone.
        goOn();
    }
}

void LessonSession::goOn() {
    const std::optional<std::size_t> number = lessonNumber();
    if (index_ + 1 < lesson_->pages.size()) {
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
        begin(before, before->pages.size() - 1);
    }
}

void LessonSession::setPuzzleNumber(PuzzleNumber number) {
    if (std::exchange(puzzleNumber_, number) != number && lesson_ && page_->isPuzzle()) {
        restartPage();
    }
}

void LessonSession::nameSuspect(const std::string& element) {
    const std::shared_ptr<const Result> result = settledResult();
    if (!isDrawn_ || !workspace_.document.hidesFaults() || !result) {
        return;
    }
    try {
        const bool isRight = isCulprit(element, page_->start, *result->fabric);
        const int attempts = ++attempts_;
        if (isRight) {
            showSolution();
            attempts_ = attempts;
        } else {
            remark_ = tr("%1 was healthy. With a new one the mean step still takes %2.")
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
    if (assessed_ != workspace_.document.scenario()) {
        assessed_.reset();
        remark_.clear();
    }
    if (page_->engine == Engine::Packet && !workspace_.document.isDragging()) {
        workspace_.check.setBudget(lessonPacketBudget);
        if (!workspace_.check.isCurrent()) {
            workspace_.check.start();
        }
    }
    assessIfSettled();
    emit changed();
}

std::shared_ptr<const Result> LessonSession::settledResult() const {
    if (page_->engine == Engine::Packet) {
        return workspace_.check.isCurrent() ? workspace_.check.finished()->results.packet : nullptr;
    }
    const StudyRunner& runner = workspace_.runner;
    return runner.isCurrent() && runner.result()->settled() ? runner.result() : nullptr;
}

void LessonSession::assessIfSettled() {
    const Document& document = workspace_.document;
    if (!lesson_ || !isDrawn_ || document.isDragging() || assessed_ == document.scenario() ||
        !settledResult()) {
        return;
    }
    assessed_ = document.scenario();
    // A puzzle's result has no diagnosis, and the simulator has had the whole one since the draw.
    work_.start([this, page = page_, scenario = *assessed_,
                 result = page_->isPuzzle() ? nullptr : settledResult()](const std::stop_token& stop) {
        if (result) {
            simulator_.offer(scenario, result);
        }
        return [this, scenario, opening = openPage(*page, simulator_, stop),
                outcome = assessPage(*page, scenario, simulator_, stop)] {
            receive(scenario, opening, outcome);
        };
    });
}

void LessonSession::receive(const Scenario& assessed, const PageTexts& opening, const PageProgress& outcome) {
    opening_ = opening;
    if (outcome.isReached()) {
        outcome_ = outcome;
        reached_ = assessed;
    } else if (assessed == workspace_.document.scenario() && assessed == page_->solved) {
        remark_ =
            tr("This lesson expects “%1”, which does not hold.")
                .arg(toQString((outcome.meetsGoal ? *outcome.falseClaims.front() : *page_->goal).source()));
    } else if (assessed == workspace_.document.scenario() && assessed != page_->start && !outcome_) {
        remark_ = outcome.meetsGoal
                      ? tr("That does not show what this page is about. Try a nearer value, or Show me.")
                      : tr("Not there yet.");
    }
}

} // namespace stallscope::ui
