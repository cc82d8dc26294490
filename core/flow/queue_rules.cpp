#include "core/flow/queue_rules.h"

#include "core/flow/wire.h"

#include <limits>

namespace stallscope {
namespace {

// From HPCC's switch model (alibaba-edu/High-Precision-Congestion-Control, switch-mmu.cc).
constexpr double freeBufferOverXoff = 8;
constexpr double resumeOffset = 3072;
/// SimAI's Kmin is 800 kB at 400G.
constexpr Microseconds usualMarkingDelay{16};

} // namespace

QueueRules::QueueRules(const Scenario& scenario, const Fabric& fabric)
    : pauses(pfcCanAct(scenario)), goesBack(scenario.transport.protocol == Protocol::GoBackN),
      buffer_(scenario.fabric.buffer.asDouble()), radix_(scenario.fabric.switchRadix),
      xoff_(scenario.transport.pfcXoff), xon_(scenario.transport.pfcXon) {
    const TransportSpec& transport = scenario.transport;
    const double line = scenario.fabric.linkRate.bytesPerSecond();
    const WireMessage packet = onTheWire(transport.mtu, transport);
    const double trip = roundTrip(fabric.count(Tier::Core) > 0 ? 6 : 4, packet, scenario.fabric).count();
    packetsInRoundTrip = 1 + line * trip / packet.bytes;
    burst = packetsInRoundTrip * packet.bytes;

    if (transport.congestionControl != CongestionControl::None) {
        unmarked = transport.ecnThreshold ? transport.ecnThreshold->asDouble()
                                          : line * Seconds{usualMarkingDelay}.count();
    }
    if (transport.congestionControl == CongestionControl::Dcqcn) {
        // Each notification halves the rate: 1 + 1/2 + 1/4 + … intervals at line rate.
        burst = 2 * line * (trip + Seconds{transport.cnpInterval}.count());
    } else if (transport.congestionControl == CongestionControl::None) {
        // A receiver that keeps what comes out of order has a window of one round trip. TCP's grows until it
        // loses a packet, which under PFC it never does.
        const bool isTcp = transport.protocol == Protocol::Tcp;
        burst = goesBack || (isTcp && pauses) ? std::numeric_limits<double>::infinity() : burst;
        persists = !isTcp || pauses;
    }
}

double QueueRules::limit(double ports) const {
    if (!pauses) {
        // A dynamic threshold with alpha 1: one queue may take as much as is left free.
        return buffer_ / 2;
    }
    const double feeding = std::clamp(ports, 1.0, radix_);
    return feeding * (xoff_ ? xoff_->asDouble() : buffer_ / (freeBufferOverXoff + feeding));
}

double QueueRules::held(double ports) const {
    const double feeding = std::clamp(ports, 1.0, radix_);
    const double xoff = limit(ports) / feeding;
    const double xon = std::clamp(xon_ ? xon_->asDouble() : xoff - resumeOffset, 0.0, xoff);
    return pauses ? feeding * (xoff + xon) / 2 : limit(ports);
}

} // namespace stallscope
