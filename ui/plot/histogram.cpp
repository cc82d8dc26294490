#include "ui/plot/histogram.h"

#include "core/base/format.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <algorithm>
#include <cmath>

namespace stallscope::ui {
namespace {

constexpr double maxBins = 40;
/// A distribution narrower than this share of its axis would show no shape.
constexpr double minFill = 0.2;
/// On each side of a bar, as a share of its bin.
constexpr double barMargin = 0.07;

constexpr int rarestExponent = -15;

struct Bins {
    double low = 0;
    double width = 1;
    std::size_t count = 1;

    double high() const { return low + width * static_cast<double>(count); }
};

/// Each bin of counts holds as many whole numbers as the next, or the bars would comb.
Bins divide(double low, double high, Quantity quantity) {
    if (quantity == Quantity::Time) {
        return {low, (high - low) / maxBins, static_cast<std::size_t>(maxBins)};
    }
    const double first = std::max(std::ceil(low), 0.0);
    const double numbers = std::floor(high) - first + 1;
    const double width = std::ceil(numbers / maxBins);
    return {first - 0.5, width, static_cast<std::size_t>(std::ceil(numbers / width))};
}

Bins chooseBins(const Distribution& distribution, const HistogramRequest& request) {
    // A lone sample, as in a first estimate, is given a width to be drawn with.
    const double spread =
        distribution.isSingleValue() ? 0.2 * distribution.max() : distribution.max() - distribution.min();
    if (request.held && request.held->message.isEmpty() && !request.held->series.empty()) {
        const Axis& axis = request.held->x;
        if (axis.low <= distribution.min() && axis.high >= distribution.max() &&
            spread >= minFill * (axis.high - axis.low)) {
            return divide(axis.low, axis.high, request.quantity);
        }
    }
    double low = distribution.min();
    if (request.ideal && spread >= minFill * 1.2 * (distribution.max() - *request.ideal)) {
        low = std::min(low, *request.ideal);
    }
    // A moving distribution gets room to move in.
    const double margin = std::max(distribution.max() - low, spread) * (request.held ? 0.2 : 0.04);
    return divide(std::max(low - margin, request.quantity == Quantity::Time ? -margin : 0.0),
                  distribution.max() + margin, request.quantity);
}

int lowestExponent(const std::vector<double>& shares, const PlotContent* held) {
    double rarest = 0.1;
    for (const double share : shares) {
        rarest = share > 0 ? std::min(rarest, share) : rarest;
    }
    const int needed = std::max(static_cast<int>(std::floor(std::log10(rarest) - 0.2)), rarestExponent);
    const int before = held ? static_cast<int>(held->y.low) : 0;
    return before < needed && before >= needed - 2 ? before : needed;
}

QList<QPointF> outlineOfBars(const std::vector<double>& shares, const Bins& bins, double floor) {
    QList<QPointF> outline;
    for (std::size_t bin = 0; bin < shares.size(); ++bin) {
        if (shares[bin] > 0) {
            const double left = bins.low + (static_cast<double>(bin) + barMargin) * bins.width;
            const double right = left + (1 - 2 * barMargin) * bins.width;
            const double top = std::max(std::log10(shares[bin]), floor * 0.975);
            outline << QPointF(left, floor) << QPointF(left, top) << QPointF(right, top)
                    << QPointF(right, floor);
        }
    }
    return outline;
}

} // namespace

PlotContent plotHistogram(const Distribution& distribution, const HistogramRequest& request) {
    const Theme& theme = currentTheme();
    const Bins bins = chooseBins(distribution, request);
    std::vector<double> shares = distribution.histogram(bins.low, bins.high(), bins.count);
    for (double& share : shares) {
        share *= 1 - request.failed;
    }

    PlotContent content;
    content.x = linearAxis(bins.low, bins.high(), request.quantity, request.axisName, request.maxTicks);
    content.y = probabilityAxis(lowestExponent(shares, request.held), "share of " + request.population, 6);
    content.series = {{Series::Style::Area,
                       blend(theme.canvas, theme.accent, 0.8),
                       {},
                       outlineOfBars(shares, bins, content.y.low)}};
    for (std::size_t bin = 0; bin < shares.size(); ++bin) {
        if (shares[bin] > 0) {
            const double low = bins.low + static_cast<double>(bin) * bins.width;
            content.bins.push_back({low, low + bins.width});
        }
    }

    const auto mark = [&](double value, const QString& name, const QColor& color) {
        const std::string figure =
            request.quantity == Quantity::Time ? formatDuration(Seconds{value}) : formatCount(value);
        content.markers.push_back({value, name, toQString(figure), color});
    };
    if (request.ideal) {
        mark(*request.ideal, "ideal", theme.mutedText);
    }
    mark(distribution.quantile(0.5), "p50", theme.text);
    mark(distribution.quantile(0.99), "p99", theme.contrast);
    if (request.failed > 0) {
        const Bins apart{bins.high() + 4 * bins.width, 4 * bins.width, 1};
        content.x.high = apart.high();
        content.bins.push_back({apart.low, apart.high(), true});
        content.series.push_back(
            {Series::Style::Area, theme.error, {}, outlineOfBars({request.failed}, apart, content.y.low)});
        content.markers.push_back({apart.low + apart.width / 2,
                                   toQString(formatProbability({request.failed})) + " fail",
                                   {},
                                   theme.error});
    }
    return content;
}

std::optional<Bin> binNear(std::span<const Bin> bins, double x) {
    const auto nearest = std::ranges::min_element(
        bins, {}, [x](const Bin& bin) { return std::max(bin.low - x, x - bin.high); });
    return nearest == bins.end() || nearest->isFailures ? std::nullopt : std::optional(*nearest);
}

} // namespace stallscope::ui
