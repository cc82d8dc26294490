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

/// Whatever the range, since the curve is steepest where that is short.
constexpr int pointsInCurve = 144;

/// Low enough for the largest cluster's curve to start at 0, or for the rate in use.
int lowestExponentOf(const LossSpec& loss) {
    constexpr int lowest = -18;
    const int usual = loss.per == LossUnit::BitBeforeFec ? -6 : loss.per == LossUnit::Bit ? lowest : -12;
    const int needed =
        loss.rate.value > 0 ? 3 * static_cast<int>(std::floor(std::log10(loss.rate.value) / 3 + 1e-9)) : 0;
    return std::clamp(needed, lowest, usual);
}

} // namespace

PlotContent plotStallCurve(const Result& result, std::size_t job, int maxTicks) {
    const Theme& theme = currentTheme();
    const JobResult& figures = result.jobs[job];

    const LossSpec& loss = result.scenario.loss;
    const int lowestLossExponent = lowestExponentOf(loss);
    PlotContent content;
    content.x =
        probabilityAxis(lowestLossExponent,
                        "loss " + toQString(choiceOf("loss.per", result.scenario.loss.per).label), maxTicks);
    // The margins leave room for a dot at either end.
    content.y = {-0.06,
                 1.06,
                 "a " + toQString(figures.stepName()) + " loses a packet",
                 {{0, "0%"}, {0.5, "50%"}, {1, "100%"}}};

    Series cluster{
        Series::Style::Line, theme.accent, toQString(formatCount(figures.gpusInStep(), "GPU")), {}};
    Series single{Series::Style::DashedLine, theme.mutedText, "1 GPU", {}};
    for (int step = pointsInCurve; step >= 0; --step) {
        const double exponent = static_cast<double>(lowestLossExponent * step) / pointsInCurve;
        const StallCurvePoint point = stallCurveAt(result, job, Probability{std::pow(10, exponent)});
        cluster.points << QPointF(exponent, point.cluster.value);
        single.points << QPointF(exponent, point.singleGpu.value);
    }
    Series simulated{Series::Style::Dots, theme.contrast, "simulated", {}};
    Series one{Series::Style::Dots, theme.mutedText, {}, {}};
    if (loss.rate.value > 0) {
        const double x = std::max(std::log10(loss.rate.value), content.x.low);
        const StallCurvePoint now = stallCurveAt(result, job, loss.rate);
        simulated.points << QPointF(x, figures.stall.simulated.value);
        content.callouts.push_back(
            {{x, now.cluster.value}, toQString(formatProbability(now.cluster)), theme.accent});
        // Where the two would lie on one another, the cluster's stands for both.
        if (now.cluster.value - now.singleGpu.value > 0.1) {
            one.points << QPointF(x, now.singleGpu.value);
            content.callouts.push_back({one.points.front(),
                                        toQString("1 GPU: " + formatProbability(now.singleGpu)),
                                        theme.mutedText});
        }
    }
    if (loss.per == LossUnit::Operation) {
        content.note = toQString(
            "P(stall) = 1 − (1 − p)ᴺ\np is the loss rate.\nN is the number of operations in a " +
            figures.stepName() + ":\n" + formatRoughly(figures.operationsPerStep / figures.gpusInStep()) +
            " for one GPU, " + formatRoughly(figures.operationsPerStep) + " for all.");
    }
    content.series = {cluster, single, one, simulated};
    return content;
}

} // namespace stallscope::ui
