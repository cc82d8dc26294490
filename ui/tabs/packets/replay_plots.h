#pragma once

#include "ui/plot/plot.h"
#include "ui/state/packets/packet_check.h"

#include <functional>
#include <optional>
#include <span>

namespace stallscope::ui {

/// The charts of one port, and of a flow through it, during one burst of a recording.
class ReplayPlots {
public:
    /// The check must have frames, and outlive this.
    ReplayPlots(const FinishedCheck& check, Burst burst, PortId port, std::optional<std::uint32_t> flow);

    /// Against ECN's thresholds, and XOFF or the depth at which it drops.
    PlotContent queue(int maxTicks) const;
    /// Pauses under PFC or credits. Otherwise there are none, and it shows drops and ECN marks.
    PlotContent events(int maxTicks) const {
        return recording_.pauses ? pauses(maxTicks) : dropsAndMarks(maxTicks);
    }
    /// For a flow of a few packets, whose rate would not show, it is the data sent so far.
    PlotContent rate(int maxTicks) const;
    /// Where the middle of a frame lies on their x axis.
    double placeOf(const Frame& frame) const;

private:
    using Reading = std::function<double(const Frame&)>;

    /// A step for each frame. Frames that the recording leaves out read as 0, or else as the one before.
    QList<QPointF> steps(const Reading& read, bool holds = false) const;
    Reading portReading(float PortSample::*figure) const;
    PlotContent blank(const QString& title, int maxTicks) const;
    PlotContent dataSent(int maxTicks) const;
    PlotContent pauses(int maxTicks) const;
    PlotContent dropsAndMarks(int maxTicks) const;
    void addLimit(PlotContent& content, double& highest) const;

    const Fabric& fabric_;
    const Recording& recording_;
    std::span<const Frame> frames_;
    PortId port_;
    std::optional<std::uint32_t> flow_;
};

} // namespace stallscope::ui
