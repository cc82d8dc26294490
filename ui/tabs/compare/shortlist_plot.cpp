#include "ui/tabs/compare/shortlist_plot.h"

#include "ui/tabs/compare/paired_histogram.h"

namespace stallscope::ui {

PlotContent plotShortlistSteps(const ShortlistTrial& trial, std::size_t workload, int maxTicks) {
    const JobResult none;
    std::vector<HistogramSide> sides;
    for (const std::vector<DesignStudy>& studies : trial.studies) {
        const JobResult* job = studies.at(workload).job();
        sides.push_back(sideOfSteps(job != nullptr ? *job : none));
    }
    PlotContent content = plotOverlaidHistograms(sides, QObject::tr("time"), maxTicks);
    content.title = trial.ideals.at(workload).unit == WorkUnit::Request ? QObject::tr("Request time")
                                                                        : QObject::tr("Step time");
    return content;
}

} // namespace stallscope::ui
