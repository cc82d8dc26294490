#include "ui/tabs/overview/stall_curve.h"

#include "core/base/format.h"
#include "core/scenario/parameters/parameter.h"
#include "core/study/analysis/calculator.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <algorithm>
#include <cmath>

namespace stallscope::ui {
namespace {

constexpr int lowestLossExponent = -15;
constexpr int pointsPerDecade = 8;

} // namespace

PlotContent plotStallCurve(const Result& result, std::size_t job, int maxTicks) {
    const Theme& theme = currentTheme();
    const JobResult& figures = result.jobs[job];

    PlotContent content;
    content.x =
        probabilityAxis(lowestLossExponent,
                        "loss " + toQString(choiceOf("loss.per", result.scenario.loss.per).label), maxTicks);
    // The margins leave room for a dot at either end.
    content.y = {-0.06, 1.06, "per " + toQString(figures.stepName()), {{0, "0%"}, {0.5, "50%"}, {1, "100%"}}};

    Series cluster{
        Series::Style::Line, theme.accent, toQString(formatCount(figures.gpusInStep(), "GPU")), {}};
    Series single{Series::Style::DashedLine, theme.mutedText, "1 GPU", {}};
    for (int step = lowestLossExponent * pointsPerDecade; step <= 0; ++step) {
        const double exponent = static_cast<double>(step) / pointsPerDecade;
        const StallCurvePoint point = stallCurveAt(result, job, Probability{std::pow(10, exponent)});
        cluster.points << QPointF(exponent, point.cluster.value);
        single.points << QPointF(exponent, point.singleGpu.value);
    }
    Series simulated{Series::Style::Dots, theme.contrast, "simulated", {}};
    if (const double rate = result.scenario.loss.rate.value; rate > 0) {
        simulated.points << QPointF(std::max(std::log10(rate), content.x.low), figures.stall.simulated.value);
    }
    content.series = {cluster, single, simulated};
    return content;
}

} // namespace stallscope::ui
