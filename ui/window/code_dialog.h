#pragma once

#include "ui/state/document.h"

#include <QDialog>

class QCheckBox;
class QLineEdit;

namespace stallscope::ui {

class TextLabel;

/// Shows the open scenario's code for a room to read, and takes a typed one. It is not modal, and follows
/// edits.
class CodeDialog : public QDialog {
    Q_OBJECT

public:
    CodeDialog(Document& document, QWidget* window);

    void showAndCopy();
    void showForTyping();
    /// Where the clipboard has no good code, the dialog shows, and says why.
    void paste();

signals:
    void codeRead(const stallscope::Scenario& scenario);

private:
    void appear();
    QString code() const;
    void refresh();
    void copy();
    void take(const QString& text);
    void say(const QString& message, bool isError = false);

    Document& document_;
    TextLabel* code_;
    QCheckBox* withTitle_;
    QLineEdit* field_;
    TextLabel* note_;
};

} // namespace stallscope::ui
