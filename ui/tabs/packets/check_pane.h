#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QComboBox;
class QProgressBar;
class QPushButton;

namespace stallscope::ui {

class TextLabel;

/// Before and during a check: its budget, what it would cost and simulate, its progress, and why none is
/// shown.
class CheckPane : public QWidget {
    Q_OBJECT

public:
    explicit CheckPane(Workspace& workspace);

signals:
    /// The user goes back to the check that is still current.
    void dismissed();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* makeControls();
    void refresh();
    QString describeHistory() const;

    Workspace& workspace_;
    QComboBox* budget_;
    QPushButton* start_;
    QPushButton* back_;
    QProgressBar* progress_;
    TextLabel* plan_;
    TextLabel* history_;
};

} // namespace stallscope::ui
