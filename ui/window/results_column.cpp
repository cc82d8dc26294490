#include "ui/window/results_column.h"

#include "ui/fabric/fabric_panel.h"
#include "ui/fabric/fabric_view.h"
#include "ui/state/lesson_session.h"
#include "ui/tabs/diagnose/remedy_runner.h"
#include "ui/tabs/goodput/goodput_page.h"
#include "ui/tabs/measured/measured_page.h"
#include "ui/theme/theme.h"
#include "ui/window/headline/both_engines_panel.h"
#include "ui/window/headline/headline_panel.h"
#include "ui/window/headline/lesson_headline.h"
#include "ui/window/headline/step_bar.h"
#include "ui/window/result_tabs.h"
#include "ui/window/status_line.h"

#include <QAction>
#include <QBoxLayout>
#include <QSplitter>
#include <QTabBar>

namespace stallscope::ui {

ResultsColumn::ResultsColumn(Workspace& workspace)
    : workspace_(workspace), headline_(new HeadlinePanel(workspace)),
      comparison_(new BothEnginesPanel(workspace)), lessonFigures_(new LessonHeadline(workspace)),
      largeBar_(new QWidget), splitter_(new QSplitter(Qt::Vertical)), fabric_(new FabricPanel(workspace)),
      tabs_(new ResultTabs(workspace)), lower_(makeLowerPane()) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    splitter_->setChildrenCollapsible(false);
    splitter_->addWidget(fabric_);
    splitter_->addWidget(lower_);
    splitter_->setSizes({6200, 3800});
    auto* bar = new StepBar(workspace);
    bar->setObjectName("largeStepBar");
    (new QVBoxLayout(largeBar_))->addWidget(bar);
    largeBar_->layout()->setContentsMargins(16, 0, 16, 8);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    for (QWidget* part : {headline_, comparison_, lessonFigures_}) {
        column->addWidget(part);
    }
    column->addWidget(largeBar_, 1);
    column->addWidget(splitter_, 1);

    connect(tabs_->enlargeAction(), &QAction::toggled, this, &ResultsColumn::arrange);
    connect(&workspace.replay, &Replay::checkChanged, this, &ResultsColumn::arrange);
    connect(&workspace.navigation, &Navigation::aloneChanged, this, &ResultsColumn::arrange);
    connect(workspace.lesson.get(), &LessonSession::pageEntered, this, &ResultsColumn::arrange);
    arrange();
}

bool ResultsColumn::hasFinalResult() const {
    return workspace_.runner.isSettled() && workspace_.check.isSettled() && workspace_.step.isSettled() &&
           tabs_->findChild<RemedyRunner*>()->isSettled() && workspace_.baseline.isSettled() &&
           workspace_.designs.isSettled() && workspace_.lesson->isSettled() &&
           fabric_->view().hasNewestModel() && tabs_->findChild<MeasuredPage*>()->isSettled() &&
           tabs_->findChild<GoodputPage*>()->isSettled();
}

QWidget* ResultsColumn::makeLowerPane() {
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(16, 0, 16, 3);
    if (!fabric_->view().usesOpenGl() && !workspace_.isOffscreen) {
        auto* fallback =
            new TextLabel(tr("No OpenGL 3.3: the fabric is drawn with QPainter."), Tone::Warning);
        fallback->setObjectName("fallback");
        fallback->setFont(scaledFont(0.9));
        footer->addWidget(fallback);
    }
    footer->addWidget(new StatusLine(workspace_), 1);
    auto* lower = new QWidget;
    auto* column = new QVBoxLayout(lower);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(tabs_, 1);
    column->addLayout(footer);
    return lower;
}

void ResultsColumn::arrange() {
    const std::optional<View> alone = workspace_.navigation.alone();
    const LessonSession& lesson = *workspace_.lesson;
    const bool hasOwnFigures = alone && lesson.lesson() && !lesson.page().figures.empty();
    const bool showsCheck = workspace_.replay.check() != nullptr;
    const bool isFabricAlone = alone && isOnFabric(*alone);
    const bool hasPlayhead = !alone || isFabricAlone || tabOf(*alone) == View::Timeline;
    const std::array parts{std::pair(headline_, !hasOwnFigures && !showsCheck),
                           std::pair(comparison_, !hasOwnFigures && showsCheck),
                           std::pair(lessonFigures_, hasOwnFigures),
                           std::pair(largeBar_, alone == View::StepBar),
                           std::pair<QWidget*, bool>(splitter_, alone != View::StepBar),
                           std::pair<QWidget*, bool>(fabric_, hasPlayhead),
                           std::pair(lower_, !isFabricAlone),
                           std::pair<QWidget*, bool>(tabs_->tabBar(), !alone),
                           std::pair(tabs_->cornerWidget(), !alone)};
    // It passes the focus to its tab bar, and the Tab key would stop at a hidden one.
    tabs_->setFocusPolicy(alone ? Qt::NoFocus : Qt::TabFocus);
    // Hiding comes first, or a small window would grow.
    for (const bool shows : {false, true}) {
        for (const auto& [part, isWanted] : parts) {
            if (isWanted == shows) {
                part->setVisible(shows);
            }
        }
        fabric_->setCollapsed(alone ? !isFabricAlone : tabs_->enlargeAction()->isChecked());
    }
}

} // namespace stallscope::ui
