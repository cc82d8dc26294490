#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

#include <vector>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QSlider;

namespace stallscope::ui {

class TextLabel;

/// The editor of one parameter, made from its row of the table. Its object name is the parameter's key.
class ParameterControl : public QWidget {
public:
    /// Without `indices` it edits the selected job, collective or fault.
    ParameterControl(Workspace& workspace, const Parameter& parameter, std::optional<Indices> indices = {});

private:
    QWidget* makeEditor();
    QSlider* makeSlider();
    Setting setting() const;
    QString textOf(const Value& value) const;

    void commitField();
    void commit(const std::function<Value()>& read);
    void refresh();
    void showValue(const Value& value);
    /// What auto comes to.
    Value automaticValue() const;
    void refreshAutomatic();
    void showNote(const QString& text, bool isError);

    Workspace& workspace_;
    const Parameter& parameter_;
    std::optional<Indices> indices_;
    std::vector<Value> stops_;
    TextLabel* label_;
    TextLabel* note_;
    QWidget* editor_ = nullptr; ///< one of the next three
    QLineEdit* field_ = nullptr;
    QComboBox* choices_ = nullptr;
    QCheckBox* flag_ = nullptr;
    QSlider* slider_ = nullptr;
};

} // namespace stallscope::ui
