#pragma once

#include "ui/state/document.h"

#include <QMenu>

namespace stallscope::ui {

/// Opening and saving, with a question before any edit is lost.
class FileMenu : public QMenu {
    Q_OBJECT

public:
    FileMenu(Document& document, QWidget* window);

    /// True when there are no edits, or the user has saved them or given them up.
    bool mayDiscardEdits();
    /// A file that cannot be read leaves the open scenario as it was.
    void open(const QString& filePath);
    QMenu* makeExamplesMenu();

signals:
    void failed(const QString& message);

private:
    void chooseAndOpen();
    bool save();
    bool chooseAndSave();
    bool saveTo(const QString& filePath);
    void listRecentFiles(QMenu& menu);

    Document& document_;
};

} // namespace stallscope::ui
