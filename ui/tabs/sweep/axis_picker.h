#pragma once

#include "core/review/sweep_axis.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace stallscope::ui {

/// A parameter to sweep, and a field for its values. An empty field stands for the usual ones, and shows
/// them.
class AxisPicker : public QWidget {
    Q_OBJECT

public:
    /// `name` is for screen readers. With `mayBeNone` the list starts with an entry for no parameter.
    AxisPicker(const QString& name, bool mayBeNone);

    /// Lists what the scenario has to sweep. The pick stays, even if that is no longer among it.
    void offer(const Scenario& scenario);
    /// By its key, or empty for none. Clears the field.
    void pick(const std::string& path);
    const std::string& picked() const { return picked_; }
    /// Unset for none. Throws InputError for values that are not allowed.
    std::optional<SweepAxis> read(const Scenario& scenario, int count) const;

signals:
    void changed();

private:
    void showPick();

    QComboBox* parameter_;
    QLineEdit* values_;
    bool mayBeNone_;
    std::string picked_;
    /// As it stood when editing last finished.
    QString typed_;
    /// Keys and labels, both empty for a line between sections.
    QList<std::pair<QString, QString>> entries_;
};

} // namespace stallscope::ui
