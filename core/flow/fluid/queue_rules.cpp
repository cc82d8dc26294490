#include "core/flow/fluid/queue_rules.h"

#include "core/transport/dcqcn.h"
#include "core/transport/wire.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

// Fitted to incasts of 2 to 64 senders on the packet engine, from 0.1 to 50 ms long.
constexpr double stragglerShare = 0.4;
constexpr Milliseconds longestStraggle{1.7};

} // namespace

QueueRules::QueueRules(const Scenario& scenario, const Fabric& fabric)
    : thresholds(scenario, fabric), goesBack(scenario.protocol() == Protocol::GoBackN),
      timeout(packetTimeout(scenario.transport).count()), radix(chooseSwitches(scenario.fabric).radix) {
    const TransportSpec& transport = scenario.transport;
    const double line = chooseSwitches(scenario.fabric).cableRate.bytesPerSecond();
    packetsInRoundTrip = line * thresholds.longestRoundTrip.count() / thresholds.packet;
    window_ = thresholds.window * thresholds.packet;
    unmarked = std::isfinite(thresholds.markFrom) ? thresholds.markFrom : 0;
    if (scenario.protocol() == Protocol::Tcp && transport.congestionControl != CongestionControl::Window) {
        // Its window grows until it loses a packet, which under PFC it never does.
        window_ = thresholds.pauses ? std::numeric_limits<double>::infinity() : window_;
    }
    if (transport.congestionControl == CongestionControl::Dcqcn) {
        settlingBytes = line * Seconds{thresholds.longestRoundTrip + transport.cnpInterval}.count();
        recovery = scenario.fabric.nicRate().bytesPerSecond() / Dcqcn::climbTime().count();
    } else if (transport.congestionControl == CongestionControl::None) {
        persists = scenario.protocol() != Protocol::Tcp || thresholds.pauses;
        sharesByPort = thresholds.pauses;
        sharesWindow_ = scenario.protocol() != Protocol::Tcp;
    }
    largestBurst = burst(1, scenario.routing.picksPaths() ? scenario.routing.queuePairs : 1);
}

double QueueRules::window(double part, double queuePairs) const {
    return window_ * (sharesWindow_ ? part : queuePairs);
}

/// Each notification halves the rate: 1 + 1/2 + 1/4 + … intervals at line rate. A queue pair that shares its
/// NIC needs more halvings, and a marked packet for each.
double QueueRules::burst(double part, double queuePairs) const {
    const double halvings = std::log2(std::max(1.0, queuePairs / part));
    const double untilSlowed = std::max(settlingBytes * part * 2, halvings * queuePairs * thresholds.packet /
                                                                      Thresholds::steepestMarkChance);
    return std::min(window(part, queuePairs), untilSlowed);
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
