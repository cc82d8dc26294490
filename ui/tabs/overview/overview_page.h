#pragma once

#include "core/study/analysis/sampled_steps.h"
#include "ui/plot/histogram.h"
#include "ui/widgets/result_page.h"

namespace stallscope::ui {

/// The four live charts of the selected job.
class OverviewPage : public ResultPage {
public:
    explicit OverviewPage(Workspace& workspace);

protected:
    void refresh() override;

private:
    Plot* addPlot(View view, const QString& title);
    void openStepsFrom(Plot& plot, StepMeasure measure);
    void present(Plot& plot, PlotContent content) const;
    void presentHistogram(Plot& plot, const Distribution& distribution, HistogramRequest request,
                          const QString& whenEmpty, const QString& whenSingle) const;

    Plot* stallCurve_ = nullptr;
    Plot* stalls_ = nullptr;
    Plot* stepTime_ = nullptr;
    Plot* jct_ = nullptr;
};

} // namespace stallscope::ui
