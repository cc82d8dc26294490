#include "ui/plot/step_plots.h"

#include "core/base/format.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <algorithm>

namespace stallscope::ui {

Axis stepAxis(const StepTimings& timings, int maxTicks) {
    const auto count = static_cast<double>(timings.steps.size());
    const bool hasLater = timings.consecutive < timings.steps.size();
    Axis axis{-0.5, count - 0.5, hasLater ? "step (shaded: rare events)" : "step", {}};
    const auto every = static_cast<std::size_t>(roundStep(std::max(1.0, count / maxTicks)));
    for (std::size_t step = 0; step < timings.steps.size(); step += every) {
        axis.ticks.push_back({static_cast<double>(step),
                              toQString(formatCount(static_cast<double>(timings.steps[step].number)))});
    }
    return axis;
}

PlotContent plotCommunicationByStep(const StepTimings& timings, int maxTicks) {
    return plotCommunicationByStep(timings, communicationByStep(timings), maxTicks);
}

PlotContent plotCommunicationByStep(const StepTimings& timings,
                                    const std::vector<CommunicationSpread>& spreads, int maxTicks) {
    const Theme& theme = currentTheme();
    PlotContent content;
    content.title = "Communication";
    const double highest =
        spreads.empty() ? 0 : std::ranges::max(spreads, {}, &CommunicationSpread::max).max.count();
    if (highest <= 0) {
        content.message = "No rank sends anything.";
        return content;
    }
    content.x = stepAxis(timings, maxTicks);
    content.y = linearAxis(0, highest * 1.08, Quantity::Time, "time", 5);
    if (timings.consecutive < spreads.size()) {
        const double left = static_cast<double>(timings.consecutive) - 0.5;
        content.series.push_back({Series::Style::Area,
                                  blend(theme.canvas, theme.border, 0.5),
                                  {},
                                  {{left, content.y.high}, {content.x.high, content.y.high}}});
    }
    // Each step is level, so that a single one has a width.
    const auto add = [&](Seconds CommunicationSpread::*figure, Series series) {
        for (std::size_t step = 0; step < spreads.size(); ++step) {
            const QPointF middle(static_cast<double>(step), (spreads[step].*figure).count());
            series.points << middle - QPointF(0.5, 0) << middle + QPointF(0.5, 0);
        }
        content.series.push_back(std::move(series));
    };
    add(&CommunicationSpread::mean, {Series::Style::Line, theme.accent, "mean", {}});
    add(&CommunicationSpread::p99, {Series::Style::Line, theme.contrast, "p99", {}});
    add(&CommunicationSpread::max, {Series::Style::ThinLine, theme.text, "maximum", {}});
    return content;
}

} // namespace stallscope::ui
