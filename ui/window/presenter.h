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
    bool isOn() const { return !windowedGeometry_.isEmpty(); }
    /// An `area` takes the screen's place, and the window then stays a window.
    void start(QSize area = {});
    void stop();
    /// As from `QWidget::saveGeometry`, of the window when it is not presented.
    QByteArray windowedGeometry() const { return isOn() ? windowedGeometry_ : window_.saveGeometry(); }

signals:
    void pageWanted(int direction);

private:
    void fitToArea();
    void enableKeys();

    QMainWindow& window_;
    const Document& document_;
    QAction* action_;
    QList<QShortcut*> keys_;
    QList<QShortcut*> pageKeys_;
    QByteArray windowedGeometry_;
    QRect windowedPlace_;
    Qt::WindowStates windowedState_;
    QSize area_;
    QMetaObject::Connection screenWatch_;
};

} // namespace stallscope::ui
