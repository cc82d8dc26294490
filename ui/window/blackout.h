#pragma once

#include <QMainWindow>
#include <QPointer>

namespace stallscope::ui {

/// Covers a window in black until any key or click, which does nothing else. It then deletes itself.
class Blackout : public QWidget {
public:
    static void cover(QMainWindow& window);

protected:
    bool event(QEvent* event) override;

private:
    explicit Blackout(QMainWindow& window);
    void lift();

    QMainWindow& window_;
    QPointer<QWidget> focused_;
};

} // namespace stallscope::ui
