#pragma once

#include "ui/state/packets/recording_summary.h"

#include <QStringList>

/// A recording's figures in words.
namespace stallscope::ui {

/// "48 KiB", "1.25 MiB": always binary, so that depths compare at a glance.
QString formatDepth(double bytes);
/// When a frame starts, with the digits that tell it from the next: "26.512 ms"
QString formatFrameTime(const Recording& recording, const Frame& frame);
/// The rate of so many bytes in one frame.
DataRate rateInFrame(const Recording& recording, double bytes);
/// "paused 12 µs", "3 drops", "40 ECN marks": those that there were.
QStringList describeEvents(const PortTotals& totals);

} // namespace stallscope::ui
