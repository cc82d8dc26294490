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
    void followResult();
    void present(Plot& plot, PlotContent content) const;
    void presentHistogram(Plot& plot, const Distribution& distribution, HistogramRequest request,
                          const QString& whenEmpty, const QString& whenZero) const;

    Plot* stallCurve_ = nullptr;
    Plot* stalls_ = nullptr;
    Plot* stepTime_ = nullptr;
    Plot* jct_ = nullptr;

    /// The result from before the last edit or drag.
    struct Ghost {
        Distribution stalls;
        Distribution stepTime;
        Distribution jct;
    };
    std::optional<Ghost> ghost_;
    /// The last that was seen, and its job.
    std::shared_ptr<const Result> seen_;
    std::size_t seenJob_ = 0;
    /// True from the first change of a drag until its last result has come.
    bool followsDrag_ = false;
};

} // namespace stallscope::ui
