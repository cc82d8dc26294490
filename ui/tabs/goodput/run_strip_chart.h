#pragma once

#include "core/study/result.h"
#include "ui/plot/chart.h"

namespace stallscope::ui {

/// One whole run as a thin strip, and under it a part of that run with its progress, saves and restarts.
class RunStripChart : public Chart {
public:
    RunStripChart();

    /// Unset, or with a strip.
    void setRun(std::optional<AvailabilityResult> run, bool isStale);
    /// The part that is enlarged.
    std::pair<Seconds, Seconds> enlarged() const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override { mousePressEvent(event); }
    void keyPressEvent(QKeyEvent* event) override;

private:
    Seconds length() const { return run_->strip->attempts.back().end; }
    QRectF wholeArea() const;
    /// Gives the y at which it ends.
    double paintKey(QPainter& painter, double top) const;
    void paintWhole(QPainter& painter) const;
    void paintEnlarged(QPainter& painter, const QRectF& area) const;

    std::optional<AvailabilityResult> run_;
    bool isStale_ = false;
    /// The middle of the enlarged part, as a share of the run.
    double middle_ = 0;
};

} // namespace stallscope::ui
