#include "ui/charts/replay_plots.h"

#include "ui/state/replay_text.h"
#include "ui/theme/theme.h"

#include <algorithm>

namespace stallscope::ui {
namespace {

constexpr int mostHeightTicks = 4;
constexpr double headroomOverPeak = 1.08;
/// A limit this many times above all else would flatten the chart, so the key gives it as a figure.
constexpr double farthestLimit = 4;

double peakOf(const std::vector<Series>& all) {
    double peak = 0;
    for (const Series& series : all) {
        for (const QPointF& point : series.points) {
            peak = std::max(peak, point.y());
        }
    }
    return peak;
}

QColor areaColor() {
    return blend(currentTheme().canvas, currentTheme().accent, 0.55);
}

Axis heightAxis(double peak, Quantity quantity, const QString& name) {
    return linearAxis(0, peak * headroomOverPeak, quantity, name, mostHeightTicks);
}

} // namespace

ReplayPlots::ReplayPlots(const Recording& recording, Burst burst, ChannelId port,
                         std::optional<std::uint32_t> flow)
    : recording_(recording),
      frames_(std::span(recording.frames).subspan(burst.first, burst.last - burst.first + 1)), port_(port),
      flow_(flow) {}

PlotContent ReplayPlots::queue(int mostTicks) const {
    const Theme& theme = currentTheme();
    PlotContent content = blank("Queue depth", mostTicks);
    content.series = {{Series::Style::Area, areaColor(), "queued", steps(portReading(&PortSample::queued))}};
    if (const Series held{Series::Style::Line, theme.contrast, "held", steps(portReading(&PortSample::held))};
        peakOf({held}) > 0) {
        content.series.push_back(held);
    }
    const auto addLevel = [&](double bytes, const QString& name) {
        content.series.push_back(
            {Series::Style::Threshold, theme.text, name, {{0, bytes}, {content.x.high, bytes}}});
    };
    if (recording_.markFrom && recording_.markAll) {
        addLevel(*recording_.markFrom, "Kmin, Kmax");
        addLevel(*recording_.markAll, {});
    }
    double highest = std::max(peakOf(content.series), kibibytes(8).asDouble());
    addLimit(content, highest);
    content.y = heightAxis(highest, Quantity::Size, {});
    return content;
}

PlotContent ReplayPlots::events(int mostTicks) const {
    const Theme& theme = currentTheme();
    if (recording_.hasPfc) {
        PlotContent content = blank("Pauses", mostTicks);
        content.series = {
            {Series::Style::Area, theme.mutedText, "paused by PFC", steps([this](const Frame& frame) {
                 return Seconds{frame.port(port_).pausedSeconds} / recording_.frameLength;
             })}};
        content.y = {0, headroomOverPeak, "share of time", {{0, "0%"}, {0.5, "50%"}, {1, "100%"}}};
        content.message = peakOf(content.series) > 0 ? "" : "PFC does not pause this port here.";
        return content;
    }
    PlotContent content = blank("Drops and marks", mostTicks);
    content.series = {{Series::Style::Area, areaColor(), "ECN marks",
                       steps([this](const Frame& frame) { return frame.port(port_).marks; })},
                      {Series::Style::Line, theme.error, "drops",
                       steps([this](const Frame& frame) { return frame.port(port_).drops; })}};
    const double peak = peakOf(content.series);
    content.y = heightAxis(std::max(peak, 1.0), Quantity::Count, "a frame");
    content.message = peak > 0 ? "" : "This port drops and marks nothing here.";
    return content;
}

PlotContent ReplayPlots::rate(int mostTicks) const {
    const Theme& theme = currentTheme();
    const auto gbpsOf = [this](double bytes) { return rateInFrame(recording_, bytes).gbps; };
    PlotContent content = blank("Sending rate", mostTicks);
    content.series = {{Series::Style::Area, areaColor(), "port",
                       steps([&](const Frame& frame) { return gbpsOf(frame.port(port_).sent); })}};
    if (flow_) {
        content.series.push_back({Series::Style::Line, theme.contrast, "flow", steps([&](const Frame& frame) {
                                      return gbpsOf(frame.flow(*flow_).sent);
                                  })});
        content.series.push_back({Series::Style::Threshold, theme.text, "allowed",
                                  steps(
                                      [&](const Frame& frame) {
                                          return frame.flow(*flow_).allowed / DataRate{1}.bytesPerSecond();
                                      },
                                      true)});
    }
    content.y = heightAxis(std::max(peakOf(content.series), 1.0), Quantity::Count, "Gb/s");
    return content;
}

double ReplayPlots::placeOf(const Frame& frame) const {
    return (static_cast<double>(frame.index - frames_.front().index) + 0.5) * recording_.frameLength.count();
}

QList<QPointF> ReplayPlots::steps(const Reading& read, bool holds) const {
    QList<QPointF> points;
    const auto extend = [&](std::int64_t endIndex, double value) {
        const double end =
            static_cast<double>(endIndex - frames_.front().index) * recording_.frameLength.count();
        if (!points.isEmpty() && (value == points.back().y() || (holds && value == 0))) {
            points.back().setX(end);
        } else if (!holds || value > 0) {
            points << QPointF(points.isEmpty() ? 0 : points.back().x(), value) << QPointF(end, value);
        }
    };
    std::int64_t next = frames_.front().index;
    for (const Frame& frame : frames_) {
        if (frame.index > next) {
            extend(frame.index, 0);
        }
        next = frame.index + 1;
        extend(next, read(frame));
    }
    return points;
}

ReplayPlots::Reading ReplayPlots::portReading(float PortSample::*figure) const {
    return [this, figure](const Frame& frame) { return frame.port(port_).*figure; };
}

PlotContent ReplayPlots::blank(const QString& title, int mostTicks) const {
    const Frame& first = frames_.front();
    const Seconds length =
        recording_.startOf(frames_.back()) + recording_.frameLength - recording_.startOf(first);
    const QString name = first.index == 0 ? "time" : "since " + formatFrameTime(recording_, first);
    return {.title = title, .x = linearAxis(0, length.count(), Quantity::Time, name, mostTicks)};
}

/// A shared buffer's limit falls as the buffer fills, so it is a curve.
void ReplayPlots::addLimit(PlotContent& content, double& highest) const {
    Series limit{Series::Style::Threshold, currentTheme().error, recording_.hasPfc ? "XOFF" : "drop limit",
                 steps(portReading(&PortSample::limit), true)};
    if (limit.points.isEmpty()) {
        return;
    }
    const double lowest = std::ranges::min(limit.points, {}, &QPointF::y).y();
    if (lowest > farthestLimit * highest) {
        limit.name += " ≥ " + formatDepth(lowest);
    } else {
        highest = std::max(highest, std::min(peakOf({limit}), 1.5 * lowest));
    }
    content.series.push_back(limit);
}

} // namespace stallscope::ui
