#include "core/flow/queue_rules.h"

#include "core/flow/dcqcn.h"
#include "core/flow/recovery.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

// Fitted to incasts of 2 to 64 senders on the packet engine, from 0.1 to 50 ms long.
constexpr double stragglerShare = 0.4;
constexpr Milliseconds longestStraggle{1.7};

} // namespace

QueueRules::QueueRules(const Scenario& scenario, const Fabric& fabric)
    : thresholds(scenario, fabric), goesBack(scenario.transport.protocol == Protocol::GoBackN),
      timeout(packetTimeout(scenario.transport).count()), radix(scenario.fabric.switchRadix) {
    const TransportSpec& transport = scenario.transport;
    const double line = scenario.fabric.linkRate.bytesPerSecond();
    packetsInRoundTrip = line * thresholds.longestTrip.count() / thresholds.packet;
    burst = thresholds.window * thresholds.packet;
    unmarked = std::isfinite(thresholds.markFrom) ? thresholds.markFrom : 0;
    if (transport.protocol == Protocol::Tcp && transport.congestionControl != CongestionControl::Window) {
        // Its window grows until it loses a packet, which under PFC it never does.
        burst = thresholds.pauses ? std::numeric_limits<double>::infinity() : burst;
    }
    if (transport.congestionControl == CongestionControl::Dcqcn) {
        settlingBytes = line * Seconds{thresholds.longestTrip + transport.cnpInterval}.count();
        recovery = scenario.fabric.nicRate().bytesPerSecond() / Dcqcn::climbTime().count();
        // Each notification halves the rate: 1 + 1/2 + 1/4 + … intervals at line rate.
        burst = std::min(burst, 2 * settlingBytes);
    } else if (transport.congestionControl == CongestionControl::None) {
        persists = transport.protocol != Protocol::Tcp || thresholds.pauses;
        sharesByPort = thresholds.pauses;
    }
}

double QueueRules::limit(double ports) const {
    if (!thresholds.pauses) {
        // A dynamic threshold with alpha 1: one queue may take as much as is left free.
        return thresholds.buffer / 2;
    }
    const double feeding = std::max(ports, 1.0);
    return feeding * (thresholds.fixedXoff
                          ? std::min(*thresholds.fixedXoff, thresholds.buffer / (1 + feeding))
                          : thresholds.buffer / (Thresholds::freeBufferOverXoff + feeding));
}

double QueueRules::held(double ports) const {
    if (!thresholds.pauses) {
        return limit(ports);
    }
    const double xon = std::max(0.0, thresholds.xon(thresholds.buffer - limit(ports)));
    return (limit(ports) + std::max(ports, 1.0) * xon) / 2;
}

/// Marks fall at random, so equal flows come out of the first cuts with unequal rates, which even out only
/// slowly.
double QueueRules::stragglerTime(double senders, double bytes, double time) const {
    if (senders <= 1 || bytes <= settlingBytes) {
        return 0;
    }
    const double spread =
        stragglerShare * (1 - 1 / senders) * (1 - 1 / senders) * time * (1 - settlingBytes / bytes);
    return spread / (1 + spread / Seconds{longestStraggle}.count());
}

} // namespace stallscope
