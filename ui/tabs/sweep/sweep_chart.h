#pragma once

#include "ui/tabs/sweep/sweep_picture.h"

namespace stallscope::ui {

/// A sweep as curves or as a heat map. The pointer or the arrow keys pick out a point, and a click or Enter
/// chooses it.
class SweepChart : public Chart {
public:
    explicit SweepChart(std::function<void(std::size_t)> choose);

    const std::optional<SweepView>& view() const { return view_; }
    void showSweep(SweepView view);
    /// In place of the sweep.
    void showMessage(const QString& message);
    const QString& message() const { return message_; }
    /// A stale chart is dimmed, and none of its points can be chosen.
    void setStale(bool stale);
    bool isStale() const { return isStale_; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool event(QEvent* event) override;

private:
    void pointTo(std::optional<std::size_t> point);

    std::function<void(std::size_t)> choose_;
    std::optional<SweepView> view_;
    QString message_;
    bool isStale_ = false;
    std::optional<std::size_t> pointed_;
};

} // namespace stallscope::ui
