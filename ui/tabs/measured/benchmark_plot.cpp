#include "ui/tabs/measured/benchmark_plot.h"

#include "core/base/format.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <cmath>

namespace stallscope::ui {

PlotContent plotBenchmark(const BenchmarkTable& table, std::span<const SimulatedRow> simulated,
                          int maxTicks) {
    const auto placeOf = [](const BenchmarkRow& row) {
        return std::log2(static_cast<double>(row.size.count));
    };
    Series dots{Series::Style::Dots, currentTheme().contrast, "measured", {}};
    Series line{Series::Style::Line, currentTheme().accent, "simulated", {}};
    double highest = 0.01;
    for (const BenchmarkRow& row : rowsToSimulate(table, Bytes{1})) {
        dots.points << QPointF(placeOf(row), row.busBandwidth);
        highest = std::max(highest, row.busBandwidth);
    }
    for (const SimulatedRow& row : simulated) {
        line.points << QPointF(placeOf(row.measured), row.busBandwidth);
        highest = std::max(highest, row.busBandwidth);
    }
    PlotContent content{.title = "Bus bandwidth"};
    if (dots.points.empty()) {
        content.message = "No row moves any data.";
        return content;
    }
    const auto first = static_cast<int>(std::lround(dots.points.front().x()));
    const auto last = static_cast<int>(std::lround(dots.points.back().x()));
    content.x = {first - 0.6, last + 0.6, "message size"};
    const int stride = 1 + (last - first) / std::max(maxTicks - 1, 1);
    for (int exponent = first + (last - first) % stride; exponent <= last; exponent += stride) {
        content.x.ticks.push_back(
            {static_cast<double>(exponent), toQString(formatBytes(Bytes{std::int64_t{1} << exponent}))});
    }
    const double step = roundStep(highest / 4);
    content.y = {-0.04 * highest, 1.08 * highest, "GB/s"};
    for (int tick = 0; tick * step <= content.y.high; ++tick) {
        content.y.ticks.push_back({tick * step, toQString(formatNumber(tick * step))});
    }
    content.series = {line, dots};
    return content;
}

} // namespace stallscope::ui
