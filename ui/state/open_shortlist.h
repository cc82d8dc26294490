#pragma once

#include "core/design/shortlist.h"

#include <QObject>

class QUndoStack;

namespace stallscope::ui {

/// The window's shortlist and its file. Its requirements are the design search's too.
class OpenShortlist : public QObject {
    Q_OBJECT

public:
    explicit OpenShortlist(QUndoStack& undoStack) : undoStack_(undoStack) {}

    const Shortlist& value() const { return value_; }
    /// Empty until it has been opened from a file or saved to one.
    const QString& filePath() const { return filePath_; }
    /// Without a design there is nothing to save.
    bool isModified() const { return !value_.designs.empty() && value_ != saved_; }

    /// One undo step, with the name it has in the Edit menu.
    void edit(Shortlist shortlist, const QString& description);
    /// As that file holds it.
    void open(Shortlist shortlist, const QString& filePath);

signals:
    void changed();

private:
    class Edit;

    QUndoStack& undoStack_;
    Shortlist value_;
    Shortlist saved_;
    QString filePath_;
};

} // namespace stallscope::ui
