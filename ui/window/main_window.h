#pragma once

#include "ui/files/preferences.h"
#include "ui/state/workspace.h"

#include <QImage>
#include <QMainWindow>

namespace stallscope::ui {

class ControlPanel;
class FabricView;
class FileMenu;
class NoticeBar;
class Presenter;
class ResultsColumn;

/// Arranges the panels and menus around a workspace, which must outlive it. Apply a theme first.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Workspace& workspace);
    ~MainWindow() override;

    FabricView& fabricView() const;
    FileMenu& fileMenu() const { return *fileMenu_; }
    Presenter& presenter() const { return *presenter_; }
    void showProblem(const QString& message);
    /// In the notice bar, unless that has something else to say.
    void offerWorkshop();
    /// Starts a check, unless one is running, and shows its tab.
    void checkWithPackets();

    WindowLayout currentLayout() const;
    /// Parts that are missing or make no sense stay as they are.
    void applyLayout(const WindowLayout& layout);

    /// True when the final result, or the reason that there is none, is on screen.
    bool isSettled() const;
    /// The whole window, with the OpenGL view.
    QImage screenshot();
    /// The fabric view alone, with the line that explains its colours.
    QImage screenshotOfFabric();

protected:
    void closeEvent(QCloseEvent* event) override;
    /// A file that is dropped opens.
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addMenus();
    QMenu* makeHelpMenu();
    void addCornerButtons(QAction* pin, QAction* report);
    void showTitle();

    Workspace& workspace_;
    FileMenu* fileMenu_;
    NoticeBar* notice_;
    ControlPanel* controls_;
    ResultsColumn* results_;
    QAction* check_ = nullptr;
    std::unique_ptr<Presenter> presenter_;
};

} // namespace stallscope::ui
