#pragma once

#include "ui/state/workspace.h"

#include <QImage>
#include <QMainWindow>

class QTabWidget;

namespace stallscope::ui {

class ExportMenu;
class FabricView;
class FileMenu;
class NoticeBar;

/// Arranges the panels and menus around a workspace, which must outlive it. Apply a theme first.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Workspace& workspace);

    FabricView& fabricView() const { return *fabricView_; }
    FileMenu& fileMenu() const { return *fileMenu_; }
    void showProblem(const QString& message);
    /// Starts a check, unless one is running, and shows its tab.
    void checkWithPackets();

    /// True when the final result, or the reason that there is none, is on screen.
    bool isSettled() const;
    /// The whole window, with the OpenGL view.
    QImage screenshot();

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    QWidget* makeResultsColumn();
    QWidget* makePages();
    void addEnlargeButton();
    void addEditMenu();
    void addViewMenu();
    void addPacketsMenu();
    void addCornerButtons(ExportMenu& exports);
    void pinAsA();
    void addHelpMenu();
    void showTitle();

    Workspace& workspace_;
    FileMenu* fileMenu_;
    NoticeBar* notice_;
    QTabWidget* pages_;
    QAction* enlarge_;
    FabricView* fabricView_ = nullptr;
};

} // namespace stallscope::ui
