#include "ui/tabs/compare/paired_histogram.h"

#include "core/base/format.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <cmath>

namespace stallscope::ui {
namespace {

constexpr std::size_t pairedBins = 48;
/// A gap, and then the bar of failed runs.
constexpr std::size_t binsApart = 4;

std::pair<double, double> rangeOfBoth(const HistogramSide& a, const HistogramSide& b) {
    double low = HUGE_VAL;
    double high = 0;
    for (const Distribution* times : {a.times, b.times}) {
        if (!times->empty()) {
            low = std::min(low, times->min());
            high = std::max(high, times->max());
        }
    }
    const double margin = high - low > 1e-6 * high ? 0.05 * (high - low) : 0.1 * high;
    return {low - margin, high + margin};
}

std::vector<double> sharesOfSide(const HistogramSide& side, double low, double high, bool showsFailures) {
    std::vector<double> shares =
        side.times->empty() ? std::vector<double>(pairedBins) : side.times->histogram(low, high, pairedBins);
    for (double& share : shares) {
        share *= 1 - side.failed;
    }
    if (showsFailures) {
        shares.insert(shares.end(), binsApart, 0);
        shares.insert(shares.end(), binsApart, side.failed);
        shares.push_back(0);
    }
    return shares;
}

QList<QPointF> staircaseOf(const std::vector<double>& shares, double low, double width, double floor) {
    // An empty bin lies under the axis, where no line is drawn.
    const double hidden = floor * 1.1;
    QList<QPointF> points{{low, hidden}};
    for (std::size_t bin = 0; bin < shares.size(); ++bin) {
        const double top = shares[bin] > 0 ? std::max(std::log10(shares[bin]), floor * 0.96) : hidden;
        points << QPointF(low + width * static_cast<double>(bin), top)
               << QPointF(low + width * static_cast<double>(bin + 1), top);
    }
    return points << QPointF(points.back().x(), hidden);
}

} // namespace

HistogramSide sideOfJct(const JobResult& job) {
    return {&job.jct, job.failedRuns.value, job.jct.mean()};
}

HistogramSide sideOfSteps(const JobResult& job) {
    return {&job.stepTime, 0, job.stepTime.quantile(0.99)};
}

PlotContent plotPairedHistogram(const HistogramSide& a, const HistogramSide& b, const QString& axisName,
                                int maxTicks) {
    const Theme& theme = currentTheme();
    const auto [low, high] = rangeOfBoth(a, b);
    const double width = (high - low) / pairedBins;
    const bool showsFailures = a.failed > 0 || b.failed > 0;
    const std::vector<double> ofA = sharesOfSide(a, low, high, showsFailures);
    const std::vector<double> ofB = sharesOfSide(b, low, high, showsFailures);
    double rarest = 0.1;
    for (std::size_t bin = 0; bin < ofA.size(); ++bin) {
        rarest = std::min({rarest, ofA[bin] > 0 ? ofA[bin] : 1, ofB[bin] > 0 ? ofB[bin] : 1});
    }

    PlotContent content;
    content.x = linearAxis(low, high, Quantity::Time, axisName, maxTicks);
    content.x.high = low + width * static_cast<double>(ofA.size());
    content.y = probabilityAxis(std::max(static_cast<int>(std::floor(std::log10(rarest) - 0.2)), -15),
                                QObject::tr("A outlined, B filled"), 5);
    content.y.high = -0.02 * content.y.low;
    content.series = {
        {Series::Style::Area,
         blend(theme.canvas, theme.accent, 0.6),
         {},
         staircaseOf(ofB, low, width, content.y.low)},
        {Series::Style::ThinLine, theme.contrast, {}, staircaseOf(ofA, low, width, content.y.low)}};
    const auto mark = [&](const HistogramSide& side, const QString& name, const QColor& color) {
        if (!side.times->empty()) {
            content.markers.push_back(
                {side.marked, name, toQString(formatDuration(Seconds{side.marked})), color});
        }
    };
    mark(a, "A", theme.contrast);
    mark(b, "B", theme.accent);
    if (showsFailures) {
        content.markers.push_back({high + 1.5 * binsApart * width, QObject::tr("fail"), {}, theme.error});
    }
    return content;
}

} // namespace stallscope::ui
