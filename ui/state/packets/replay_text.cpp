#include "ui/state/packets/replay_text.h"

#include "core/base/format.h"
#include "ui/state/qt_text.h"

#include <QLocale>

#include <algorithm>
#include <cmath>

namespace stallscope::ui {

QString formatDepth(double bytes) {
    const double kib = bytes / kibibytes(1).asDouble();
    return toQString(kib < 1024 ? formatNumber(kib) + " KiB" : formatNumber(kib / 1024) + " MiB");
}

QString formatFrameTime(const Recording& recording, const Frame& frame) {
    // One unit for the whole recording, so that the figure holds still.
    const bool isShort = recording.startOf(recording.frames.back()) < Milliseconds{1};
    const Seconds unit = isShort ? Seconds{Microseconds{1}} : Seconds{Milliseconds{1}};
    const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(recording.frameLength / unit))));
    return QLocale(QLocale::English).toString(recording.startOf(frame) / unit, 'f', decimals) +
           (isShort ? " µs" : " ms");
}

DataRate rateInFrame(const Recording& recording, double bytes) {
    return {bytes / recording.frameLength.count() / DataRate{1}.bytesPerSecond()};
}

QStringList describeEvents(const PortTotals& totals) {
    QStringList events;
    if (totals.paused.count() > 0) {
        events << toQString("paused " + formatDuration(totals.paused));
    }
    if (totals.drops > 0) {
        events << toQString(formatCount(totals.drops, "drop"));
    }
    if (totals.marks > 0) {
        events << toQString(formatCount(totals.marks, "ECN mark"));
    }
    if (totals.replays > 0) {
        events << toQString(formatCount(totals.replays, "replay"));
    }
    return events;
}

} // namespace stallscope::ui
