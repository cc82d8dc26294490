#pragma once

#include "core/study/analysis/lost_costs.h"
#include "ui/plot/chart.h"
#include "ui/state/workspace.h"

namespace stallscope::ui {

/// The mean step as one bar, split into compute, communication and each cause of lost time. With room, as in
/// a lesson, it draws the bar from the start of the page above it, on the same scale.
class StepBar : public Chart {
public:
    explicit StepBar(Workspace& workspace);

    const std::vector<StepPart>& parts() const { return now_.parts; }
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    struct Split {
        std::vector<StepPart> parts;
        Seconds total{};
        /// "step" or "request"
        QString unit;
    };

    static Split splitOf(const Result& result, std::size_t job);
    void refresh();
    void paintInLine(QPainter& painter) const;
    static void paintLarge(QPainter& painter, const Split& split, const QString& title, const QRectF& area,
                           Seconds longest);

    Workspace& workspace_;
    Split now_;
    /// Of the scenario as it was opened, once that differs.
    Split before_;
};

} // namespace stallscope::ui
