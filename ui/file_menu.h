#pragma once

#include "ui/state/document.h"

#include <QMenu>

namespace stallscope::ui {

class Autosave;

/// Opening and saving, with a question before any edit is lost.
class FileMenu : public QMenu {
    Q_OBJECT

public:
    FileMenu(Document& document, QWidget* window);

    /// True when there are no edits, or the user has saved them or given them up.
    bool mayDiscardEdits();
    /// A file that cannot be read leaves the open scenario as it was.
    void open(const QString& filePath);
    void addExports(QMenu* exports);
    /// Offers the work that crashed windows have left. `autosave` must outlive the menu.
    void offerRestoring(Autosave& autosave);
    /// Does so without a question, and says so. With a `filePath`, only work on that file.
    void restore(const QString& filePath = {});
    /// Says so if there is work to restore.
    void mentionAbandonedWork();

signals:
    void failed(const QString& message);
    void noted(const QString& message);

private:
    QMenu* makeExamplesMenu();
    QString describeAbandonedWork() const;
    void chooseAndOpen();
    bool save();
    bool chooseAndSave();
    bool saveTo(const QString& filePath);
    void listRecentFiles(QMenu& menu);

    Document& document_;
    Autosave* autosave_ = nullptr;
    QAction* restore_ = nullptr;
    QAction* lastSeparator_ = nullptr;
};

} // namespace stallscope::ui
