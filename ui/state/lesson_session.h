#pragma once

#include "core/lesson/puzzle.h"
#include "core/lesson/step_play.h"
#include "ui/state/background_work.h"
#include "ui/state/workspace.h"

namespace stallscope::ui {

enum class LessonPhase { Predicting, Trying, Explained };

/// Takes the learner through a lesson: sets each step's scenario, and notices when its goal is reached.
/// Opening any other scenario ends it.
class LessonSession : public QObject {
    Q_OBJECT

public:
    explicit LessonSession(Workspace& workspace);

    /// Replaces the open scenario without asking.
    void begin(std::shared_ptr<const Lesson> lesson, std::size_t step = 0);
    /// The scenario stays open, without a puzzle's fault.
    void leave();
    /// Null when none is under way. Nothing below applies then.
    const std::shared_ptr<const Lesson>& lesson() const { return lesson_; }
    /// From 1. Unset for a lesson from a file.
    std::optional<std::size_t> lessonNumber() const;
    std::size_t stepIndex() const { return index_; }
    const LessonStep& step() const { return *step_; }

    LessonPhase phase() const;
    /// An outline until the figures have been simulated.
    const StepOpening& opening() const { return opening_; }
    std::optional<std::size_t> prediction() const { return prediction_; }
    /// Of the last scenario that reached the goal. Unset before one has.
    const std::optional<StepJudgement>& outcome() const { return outcome_; }
    bool isOutcomeCurrent() const { return outcome_ && reached_ == workspace_.document.scenario(); }
    /// On the last attempt, or on what is wrong with the lesson. Else empty.
    const QString& remark() const { return remark_; }
    /// Nothing more will be announced until the learner acts.
    bool isSettled() const;

    /// Unset skips the prediction.
    void predict(std::optional<std::size_t> option);
    void showSolution();
    void restartStep() { enter(index_); }
    /// A clicker's one key: skips the prediction, shows the solution, or goes on.
    void advance();
    /// To the next step, the next built-in lesson, or out.
    void goOn();
    bool canGoBack() const { return index_ > 0 || lessonNumber() > 1U; }
    void goBack();

    PuzzleNumber puzzleNumber() const { return puzzleNumber_; }
    void setPuzzleNumber(PuzzleNumber number);
    /// Repairs an element, which solves the puzzle if it is the culprit.
    void accuse(const std::string& element);
    /// How many it took. 0 for a puzzle that was given up.
    int accusations() const { return accusations_; }

signals:
    /// Also when a lesson begins or ends.
    void stepEntered();
    void changed();

private:
    void enter(std::size_t index);
    void drawInBackground();
    void forget();
    void followScenario();
    /// Null until the step's engine has settled on the open scenario.
    std::shared_ptr<const Result> settledResult() const;
    void judgeIfSettled();
    void receive(const Scenario& judged, const StepOpening& opening, const StepJudgement& outcome);

    Workspace& workspace_;
    std::shared_ptr<const Lesson> lesson_;
    std::size_t index_ = 0;
    /// A copy, which holds a puzzle's fault once that is drawn.
    std::shared_ptr<const LessonStep> step_;
    bool isDrawn_ = false;
    PuzzleNumber puzzleNumber_ = 1;
    int accusations_ = 0;

    StepOpening opening_;
    bool hasPredicted_ = false;
    std::optional<std::size_t> prediction_;
    std::optional<Scenario> judged_;
    std::optional<Scenario> reached_;
    std::optional<StepJudgement> outcome_;
    QString remark_;

    LessonLab lab_;       ///< the background's alone
    BackgroundWork work_; ///< last, so that it has stopped before the rest goes
};

} // namespace stallscope::ui
