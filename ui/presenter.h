#pragma once

#include "ui/state/document.h"

#include <QMainWindow>

class QShortcut;

namespace stallscope::ui {

/// Fills the screen with the window, in large type and thick lines, and takes a clicker's keys.
class Presenter : public QObject {
    Q_OBJECT

public:
    Presenter(QMainWindow& window, const Document& document);
    ~Presenter() override;

    /// Checked while presenting.
    QAction* action() const { return action_; }
    bool isOn() const { return !deskGeometry_.isEmpty(); }
    /// A `stage` takes the screen's place, and the window then stays a window.
    void start(QSize stage = {});
    void stop();
    /// As from `QWidget::saveGeometry`, of the window when it is not presented.
    QByteArray deskGeometry() const { return isOn() ? deskGeometry_ : window_.saveGeometry(); }

signals:
    void stepWanted(int direction);

private:
    void fitToStage();
    void enableKeys();

    QMainWindow& window_;
    const Document& document_;
    QAction* action_;
    QList<QShortcut*> keys_;
    QList<QShortcut*> stepKeys_;
    QByteArray deskGeometry_;
    QRect deskPlace_;
    Qt::WindowStates deskState_;
    QSize stage_;
    QMetaObject::Connection screenWatch_;
};

} // namespace stallscope::ui
