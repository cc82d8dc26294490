#include "ui/main_window.h"

#include "core/base/version.h"
#include "ui/export/export_menu.h"
#include "ui/fabric/fabric_view.h"
#include "ui/file_menu.h"
#include "ui/panels/calculator_page.h"
#include "ui/panels/compare_page.h"
#include "ui/panels/comparison_panel.h"
#include "ui/panels/control_panel.h"
#include "ui/panels/details_page.h"
#include "ui/panels/diagnose_page.h"
#include "ui/panels/fabric_panel.h"
#include "ui/panels/headline_panel.h"
#include "ui/panels/jobs_page.h"
#include "ui/panels/notice_bar.h"
#include "ui/panels/overview_page.h"
#include "ui/panels/packets_page.h"
#include "ui/panels/slow_event_page.h"
#include "ui/panels/status_line.h"
#include "ui/panels/sweep_page.h"
#include "ui/panels/timeline_page.h"
#include "ui/state/preferences.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include "ui/lessons/lesson_views.h"
#include <QBoxLayout>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QPainter>
#include <QPushButton>
#include <QSlider>
#include <QSplitter>
#include <QTabWidget>
#include <QToolButton>

namespace stallscope::ui {

MainWindow::MainWindow(Workspace& workspace)
    : workspace_(workspace), fileMenu_(new FileMenu(workspace.document, this)), notice_(new NoticeBar),
      pages_(new QTabWidget), enlarge_(new QAction(tr("&Enlarge the Lower Pane"), this)) {
    setWindowIcon(QIcon(":/resources/icon.png"));
    auto* body = new QWidget;
    auto* row = new QHBoxLayout(body);
    row->setContentsMargins({});
    row->setSpacing(0);
    auto* controls = new ControlPanel(workspace);
    row->addWidget(makeSidePanel(workspace, controls));
    row->addWidget(makeResultsColumn(), 1);
    setCentralWidget(body);
    controls->findChild<QSlider*>()->setFocus();

    menuBar()->addMenu(fileMenu_);
    addEditMenu();
    addViewMenu();
    menuBar()->addMenu(fileMenu_->makeExamplesMenu());
    menuBar()->addMenu(makeLessonsMenu(workspace, this, [this] { return fileMenu_->mayDiscardEdits(); }));
    addPacketsMenu();
    auto* exports = new ExportMenu(workspace, *fabricView_, this);
    menuBar()->addMenu(exports);
    addCornerButtons(*exports);
    addHelpMenu();

    connect(fileMenu_, &FileMenu::failed, this, &MainWindow::showProblem);
    connect(exports, &ExportMenu::failed, this, &MainWindow::showProblem);
    connect(&workspace.document, &Document::fileChanged, notice_, &QWidget::hide);
    connect(&workspace.document, &Document::fileChanged, this, &MainWindow::showTitle);
    workspace.watchScenario(this, [this] { showTitle(); });
}

void MainWindow::showProblem(const QString& message) {
    notice_->showProblem(message);
}

void MainWindow::checkWithPackets() {
    workspace_.check.start();
    workspace_.navigation.show(Tab::Packets);
}

void MainWindow::pinAsA() {
    workspace_.baseline.pin();
    workspace_.navigation.show(Tab::Compare);
}

bool MainWindow::isSettled() const {
    return workspace_.runner.isSettled() && workspace_.check.isSettled() && workspace_.step.isSettled() &&
           workspace_.remedies.isSettled() && workspace_.baseline.isSettled() && fabricView_->isUpToDate();
}

QImage MainWindow::screenshot() {
    QImage image = grab().toImage().convertToFormat(QImage::Format_RGB32);
    if (!enlarge_->isChecked()) {
        QPainter(&image).drawImage(fabricView_->mapTo(this, QPoint()), fabricView_->picture());
    }
    return image;
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(fileMenu_->mayDiscardEdits());
}

QWidget* MainWindow::makeResultsColumn() {
    auto* fabric = new FabricPanel(workspace_);
    fabricView_ = &fabric->view();
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(fabric);
    splitter->addWidget(makePages());
    splitter->setSizes({5400, 4600});
    connect(enlarge_, &QAction::toggled, fabric, &QWidget::setHidden);

    auto* results = new QWidget;
    results->setBackgroundRole(QPalette::Base);
    results->setAutoFillBackground(true);
    auto* column = new QVBoxLayout(results);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(notice_);
    auto* headline = new HeadlinePanel(workspace_);
    auto* comparison = new ComparisonPanel(workspace_);
    column->addWidget(headline);
    column->addWidget(comparison);
    comparison->hide();
    connect(&workspace_.replay, &Replay::checkChanged, this,
            [&replay = workspace_.replay, headline, comparison] {
                const bool showsCheck = replay.check() != nullptr;
                // Both at once would make a small window grow.
                (showsCheck ? static_cast<QWidget*>(headline) : comparison)->hide();
                (showsCheck ? static_cast<QWidget*>(comparison) : headline)->show();
            });
    column->addWidget(splitter, 1);
    return results;
}

QWidget* MainWindow::makePages() {
    pages_->setAccessibleName(tr("Results"));
    pages_->setDocumentMode(true);
    pages_->addTab(new OverviewPage(workspace_), tr("Overview"));
    pages_->addTab(new TimelinePage(workspace_), tr("Timeline"));
    pages_->addTab(new DiagnosePage(workspace_), tr("Diagnose"));
    pages_->addTab(new ComparePage(workspace_), tr("Compare"));
    pages_->addTab(new SweepPage(workspace_), tr("Sweep"));
    pages_->addTab(new PacketsPage(workspace_), tr("Packets"));
    pages_->addTab(new DetailsPage(workspace_), tr("Details"));
    pages_->addTab(new JobsPage(workspace_), tr("Jobs"));
    pages_->addTab(new CalculatorPage(workspace_), tr("Calculator"));
    pages_->addTab(new SlowEventPage(workspace_), tr("Training vs inference"));
    connect(&workspace_.navigation, &Navigation::tabWanted, this,
            [this](Tab tab) { pages_->setCurrentIndex(static_cast<int>(tab)); });
    addEnlargeButton();

    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(16, 0, 16, 3);
    if (!fabricView_->usesOpenGl()) {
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
    column->addWidget(pages_, 1);
    column->addLayout(footer);
    return lower;
}

void MainWindow::addEnlargeButton() {
    enlarge_->setObjectName("enlargeLowerPane");
    enlarge_->setCheckable(true);
    enlarge_->setShortcut(QKeySequence(tr("Ctrl+L")));
    auto* button = new QToolButton;
    button->setObjectName("enlarge");
    button->setToolTip(tr("Give these tabs the fabric's room too, or give it back (Ctrl+L)"));
    const auto label = [button](bool enlarged) {
        button->setText(enlarged ? tr("Restore") : tr("Enlarge"));
        button->setAccessibleName(enlarged ? tr("Restore the fabric") : tr("Enlarge the lower pane"));
    };
    label(false);
    connect(button, &QToolButton::clicked, enlarge_, &QAction::toggle);
    connect(enlarge_, &QAction::toggled, button, label);
    auto* corner = new QWidget;
    auto* row = new QHBoxLayout(corner);
    row->setContentsMargins(0, 0, 14, 0);
    row->addWidget(button);
    pages_->setCornerWidget(corner);
}

void MainWindow::addEditMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    QAction* undo = workspace_.document.undoStack().createUndoAction(this, tr("&Undo"));
    QAction* redo = workspace_.document.undoStack().createRedoAction(this, tr("&Redo"));
    undo->setShortcuts(QKeySequence::Undo);
    redo->setShortcuts({QKeySequence(tr("Ctrl+Shift+Z")), QKeySequence(tr("Ctrl+Y"))});
    menu->addActions({undo, redo});
    menu->addSeparator();
    menu->addAction(tr("&Pin as A"), QKeySequence(tr("Ctrl+B")), this, &MainWindow::pinAsA);
}

void MainWindow::addViewMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    for (int page = 0; page < pages_->count(); ++page) {
        menu->addAction(pages_->tabText(page), QKeySequence(tr("Ctrl+%1").arg((page + 1) % 10)), this,
                        [this, page] { pages_->setCurrentIndex(page); });
    }
    menu->addAction(enlarge_);
    menu->addSeparator();
    QMenu* steps = menu->addMenu(tr("Open a &Step"));
    for (const StepPick pick : stepPicks) {
        steps->addAction(titleOf(pick), QKeySequence(tr("Alt+%1").arg(static_cast<int>(pick) + 1)), this,
                         [this, pick] {
                             workspace_.step.pick(pick);
                             workspace_.navigation.show(Tab::Timeline);
                         });
    }
    QMenu* views = menu->addMenu(tr("Dia&gnose"));
    for (const QString& name : {tr("Suspects"), tr("Steps"), tr("Time Lost"), tr("Remedies")}) {
        const auto view = views->actions().size();
        views->addAction(name, QKeySequence(tr("Alt+%1").arg(std::ssize(stepPicks) + view + 1)), this,
                         [this, view] { workspace_.navigation.show(static_cast<DiagnoseView>(view)); });
    }
    menu->addSeparator();
    menu->addAction(tr("Zoom &In"), QKeySequence::ZoomIn, this, [this] { fabricView_->zoomBy(2); });
    menu->addAction(tr("Zoom &Out"), QKeySequence::ZoomOut, this, [this] { fabricView_->zoomBy(0.5); });
    menu->addAction(tr("&Fit the Fabric"), QKeySequence(tr("F")), fabricView_, &FabricView::fit);
    menu->addSeparator();
    QAction* dark = menu->addAction(tr("&Dark Theme"), QKeySequence(tr("Ctrl+D")));
    dark->setCheckable(true);
    dark->setChecked(currentThemeKind() == ThemeKind::Dark);
    connect(dark, &QAction::toggled, this, [](bool on) {
        applyTheme(on ? ThemeKind::Dark : ThemeKind::Light);
        setPrefersDarkTheme(on);
    });
}

void MainWindow::addPacketsMenu() {
    PacketCheck& check = workspace_.check;
    Replay& replay = workspace_.replay;
    QMenu* menu = menuBar()->addMenu(tr("&Packets"));
    menu->addAction(tr("Chec&k with Packets"), QKeySequence(tr("Ctrl+K")), this,
                    &MainWindow::checkWithPackets);
    QAction* cancel = menu->addAction(tr("&Cancel the Check"), QKeySequence(tr("Ctrl+Shift+K")), &check,
                                      &PacketCheck::cancel);
    QAction* play = menu->addAction(tr("Play or Pause the &Replay"), QKeySequence(tr("Ctrl+R")), this,
                                    [&replay] { replay.setPlaying(!replay.isPlaying()); });
    const auto enable = [&check, &replay, cancel, play] {
        cancel->setEnabled(check.isRunning());
        play->setEnabled(replay.frameCount() > 0);
    };
    connect(&check, &PacketCheck::changed, this, enable);
    connect(&replay, &Replay::checkChanged, this, enable);
    enable();
}

void MainWindow::addCornerButtons(ExportMenu& exports) {
    auto* corner = new QWidget;
    auto* row = new QHBoxLayout(corner);
    row->setContentsMargins(0, 1, 14, 1);
    const auto add = [&](const char* name, const QString& text, const QString& tip, const auto& action) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        button->setToolTip(tip);
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button);
    };
    add("pinAsA", tr("Pin as A"), tr("Keep this scenario, then change anything to compare with it (Ctrl+B)"),
        [this] { pinAsA(); });
    add("checkWithPackets", tr("Check with packets"),
        tr("Play the scenario packet by packet too, and compare the answers (Ctrl+K)"),
        [this] { checkWithPackets(); });
    add("report", tr("Report"), tr("Write a PDF for a design review (Ctrl+P)"),
        [&exports] { exports.askForReport(); });
    menuBar()->setCornerWidget(corner);
}

void MainWindow::addHelpMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Help"));
    menu->addAction(makeGlossaryAction(this));
    menu->addAction(tr("&About Stallscope"), this, [this] {
        QMessageBox::about(this, tr("About Stallscope"),
                           tr("Stallscope %1\n\nSimulates how loss, collisions and faults in a GPU cluster's "
                              "network stall its jobs.\n\nRest the pointer on any control or figure to see "
                              "what it means.")
                               .arg(toQString(productVersion())));
    });
    menu->addAction(tr("About &Qt"), this, [this] { QMessageBox::aboutQt(this); });
}

void MainWindow::showTitle() {
    const Document& document = workspace_.document;
    setWindowTitle(document.title().replace("[*]", "[*][*]") + "[*] – Stallscope");
    setWindowModified(document.isModified());
}

} // namespace stallscope::ui
