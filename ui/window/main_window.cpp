#include "ui/window/main_window.h"

#include "ui/controls/control_panel.h"
#include "ui/export/export_menu.h"
#include "ui/fabric/fabric_panel.h"
#include "ui/fabric/fabric_view.h"
#include "ui/files/file_menu.h"
#include "ui/lessons/lesson_views.h"
#include "ui/state/lesson_session.h"
#include "ui/state/qt_text.h"
#include "ui/tabs/diagnose/remedy_runner.h"
#include "ui/tabs/measured/measured_page.h"
#include "ui/theme/theme.h"
#include "ui/widgets/keyboard_focus.h"
#include "ui/widgets/puzzle_guard.h"
#include "ui/window/both_engines_panel.h"
#include "ui/window/edit_menu.h"
#include "ui/window/headline_panel.h"
#include "ui/window/help_dialogs.h"
#include "ui/window/notice_bar.h"
#include "ui/window/presenter.h"
#include "ui/window/result_tabs.h"
#include "ui/window/status_line.h"
#include "ui/window/view_menu.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QCoreApplication>
#include <QMenuBar>
#include <QMimeData>
#include <QPainter>
#include <QPushButton>
#include <QSlider>
#include <QSplitter>

namespace stallscope::ui {

MainWindow::MainWindow(Workspace& workspace)
    : workspace_(workspace), fileMenu_(new FileMenu(workspace.document, this)), notice_(new NoticeBar),
      controls_(new ControlPanel(workspace)), splitter_(new QSplitter(Qt::Vertical)),
      tabs_(new ResultTabs(workspace)), presenter_(std::make_unique<Presenter>(*this, workspace.document)) {
    setWindowIcon(QIcon(":/resources/icon.png"));
    setAcceptDrops(true);
    auto* body = new QWidget;
    auto* row = new QHBoxLayout(body);
    row->setContentsMargins({});
    row->setSpacing(0);
    row->addWidget(makeSidePanel(workspace, controls_));
    row->addWidget(makeResultsColumn(), 1);
    setCentralWidget(body);
    controls_->findChild<QSlider*>()->setFocus();
    addMenus();

    connect(presenter_.get(), &Presenter::pageWanted, tabs_, &ResultTabs::step);
    connect(&workspace.document, &Document::fileChanged, notice_, &QWidget::hide);
    connect(fileMenu_, &FileMenu::slow, notice_, &NoticeBar::showProgress);
    connect(fileMenu_, &FileMenu::slowOpeningEnded, notice_, &QWidget::hide);
    connect(&workspace.document, &Document::fileChanged, this, &MainWindow::showTitle);
    workspace.watchScenario(this, [this] { showTitle(); });
}

MainWindow::~MainWindow() = default;

void MainWindow::showProblem(const QString& message) {
    notice_->showProblem(message);
}

void MainWindow::checkWithPackets() {
    check_->trigger();
}

WindowLayout MainWindow::currentLayout() const {
    return {presenter_->windowedGeometry(), splitter_->saveState(), toQString(tabs_->nameOfFront()),
            controls_->openSections()};
}

void MainWindow::applyLayout(const WindowLayout& layout) {
    restoreGeometry(layout.geometry);
    splitter_->restoreState(layout.splitter);
    workspace_.navigation.showNamed(layout.tab.toStdString());
    controls_->setOpenSections(layout.openSections);
}

bool MainWindow::isSettled() const {
    return !fileMenu_->isOpening() && workspace_.runner.isSettled() && workspace_.check.isSettled() &&
           workspace_.step.isSettled() && tabs_->findChild<RemedyRunner*>()->isSettled() &&
           workspace_.baseline.isSettled() && workspace_.lesson->isSettled() && fabricView_->isUpToDate() &&
           tabs_->findChild<MeasuredPage*>()->isSettled();
}

QImage MainWindow::screenshot() {
    // Text that has just changed has its room only once the layouts have caught up.
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    QImage image = grab().toImage().convertToFormat(QImage::Format_RGB32);
    if (fabricView_->isVisible()) {
        QPainter(&image).drawImage(fabricView_->mapTo(this, QPoint()), fabricView_->picture());
    }
    return image;
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(fileMenu_->mayClose());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (const QList<QUrl> urls = event->mimeData()->urls();
        !urls.isEmpty() && std::ranges::all_of(urls, &QUrl::isLocalFile)) {
        // Were it taken as a move, the file manager would delete the file.
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    QStringList paths;
    for (const QUrl& url : event->mimeData()->urls()) {
        paths << url.toLocalFile();
    }
    if (!paths.isEmpty()) {
        fileMenu_->open(paths);
    }
}

QWidget* MainWindow::makeResultsColumn() {
    auto* fabric = new FabricPanel(workspace_);
    markAsView(*fabric, View::Fabric);
    fabricView_ = &fabric->view();
    splitter_->setChildrenCollapsible(false);
    splitter_->addWidget(fabric);
    splitter_->addWidget(makeLowerPane());
    splitter_->setSizes({5400, 4600});
    connect(tabs_->enlargeAction(), &QAction::toggled, fabric, &QWidget::setHidden);

    auto* results = new QWidget;
    results->setBackgroundRole(QPalette::Base);
    results->setAutoFillBackground(true);
    auto* column = new QVBoxLayout(results);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(notice_);
    auto* headline = new HeadlinePanel(workspace_);
    markAsView(*headline, View::Headline);
    auto* comparison = new BothEnginesPanel(workspace_);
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
    column->addWidget(splitter_, 1);
    return results;
}

QWidget* MainWindow::makeLowerPane() {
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
    column->addWidget(tabs_, 1);
    column->addLayout(footer);
    return lower;
}

void MainWindow::addMenus() {
    auto* exports = new ExportMenu(workspace_, *fabricView_, this);
    // Its pictures come later, and show only what is on screen.
    for (QAction* action : exports->actions()) {
        disabledInPuzzles(action, workspace_.document);
    }
    fileMenu_->addExports(exports);

    auto* edit = new EditMenu(workspace_.document, this);
    edit->addSeparator();
    QAction* pin = edit->addAction(tr("&Pin as A"), QKeySequence(tr("Ctrl+B")), this, [this] {
        finishTyping();
        workspace_.baseline.pin();
        workspace_.navigation.show(View::Compare);
    });
    disabledInPuzzles(pin, workspace_.document);

    auto* view = new ViewMenu(workspace_, *tabs_, *fabricView_, this);
    view->addAction(presenter_->action());
    check_ = view->checkAction();

    menuBar()->addMenu(fileMenu_);
    menuBar()->addMenu(edit);
    menuBar()->addMenu(view);
    menuBar()->addMenu(makeLessonsMenu(workspace_, this, [this] { return fileMenu_->mayDiscardEdits(); }));
    menuBar()->addMenu(makeHelpMenu());
    addCornerButtons(pin, exports->actions().front());

    connect(fileMenu_, &FileMenu::failed, this, &MainWindow::showProblem);
    connect(fileMenu_, &FileMenu::noted, notice_, &NoticeBar::showLastingNews);
    connect(fileMenu_, &FileMenu::news, notice_, &NoticeBar::showNews);
    connect(exports, &ExportMenu::failed, this, &MainWindow::showProblem);
    connect(edit, &EditMenu::news, notice_, &NoticeBar::showNews);
}

QMenu* MainWindow::makeHelpMenu() {
    auto* menu = new QMenu(tr("&Help"), this);
    menu->addAction(makeGlossaryAction(this));
    menu->addAction(tr("&Keys"), QKeySequence(tr("Ctrl+/")), this, [this] { showKeys(*this); });
    menu->addSeparator();
    menu->addAction(tr("&About Stallscope"), this, [this] { showAbout(*this); });
    return menu;
}

void MainWindow::addCornerButtons(QAction* pin, QAction* report) {
    auto* corner = new QWidget;
    auto* row = new QHBoxLayout(corner);
    row->setContentsMargins(0, 1, 14, 1);
    const auto add = [&](const char* name, const QString& text, const QString& tip, QAction* action) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        button->setToolTip(tr("%1 (%2)").arg(tip, action->shortcut().toString(QKeySequence::NativeText)));
        connect(button, &QPushButton::clicked, action, &QAction::trigger);
        row->addWidget(disabledInPuzzles(button, workspace_.document));
    };
    add("pinAsA", tr("Pin as A"), tr("Keep this scenario, then change anything to compare with it"), pin);
    add("checkWithPackets", tr("Check with packets"),
        tr("Simulate the scenario packet by packet too, and compare the answers"), check_);
    add("report", tr("Report"), tr("Write a PDF for a design review"), report);
    menuBar()->setCornerWidget(corner);
}

void MainWindow::showTitle() {
    const Document& document = workspace_.document;
    setWindowTitle(document.title().replace("[*]", "[*][*]") + "[*] – Stallscope");
    setWindowModified(document.isModified());
}

} // namespace stallscope::ui
