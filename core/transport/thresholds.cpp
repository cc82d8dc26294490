#include "core/transport/thresholds.h"

#include "core/transport/wire.h"

#include <cmath>
#include <limits>

namespace stallscope {
namespace {

/// SimAI's Kmin is 800 kB at 400G, and its Kmax four times that.
constexpr Microseconds usualMarkingDelay{16};
constexpr double markAllOverMarkFrom = 4;
/// Marks must come before pauses, which a port meets at a ninth of the buffer.
constexpr double maxOfBufferUnmarked = 1.0 / 64;
/// The largest window in Ultra Ethernet's simulator.
constexpr double roundTripsInWindow = 1.5;

/// How long a port may take to obey a pause: 394 quanta of 512 bits at 100G, 453 at 200G and 905 at 400G.
Microseconds pauseResponse(DataRate rate) {
    return Microseconds{rate.gbps < 200 ? 2.02 : 1.16};
}

std::optional<double> inBytes(std::optional<Bytes> size) {
    return size ? std::optional(size->asDouble()) : std::nullopt;
}

} // namespace

bool pfcCanAct(const Scenario& scenario) {
    return scenario.transport.pfc &&
           scenario.transport.pfcXoff.value_or(Bytes{}).count <= scenario.fabric.buffer.count / 2;
}

Thresholds::Thresholds(const Scenario& scenario, const Fabric& fabric)
    : buffer(scenario.fabric.buffer.asDouble()), fixedXoff(inBytes(scenario.transport.pfcXoff)),
      fixedXon(inBytes(scenario.transport.pfcXon)) {
    constexpr double unlimited = std::numeric_limits<double>::infinity();
    const TransportSpec& transport = scenario.transport;
    const FabricSpec& spec = scenario.fabric;
    const bool isScheduled = scenario.routing.scheme == RoutingScheme::Scheduled;
    const DataRate cableRate = chooseSwitches(spec).cableRate;
    const double line = cableRate.bytesPerSecond();
    const WireMessage full = onTheWire(std::min(transport.mtu, transport.operationSize), transport);
    packet = full.bytes;

    pauses = pfcCanAct(scenario) && !isScheduled;
    pauseDelay = spec.linkLatency + pauseResponse(cableRate);
    // The packet that has begun when the pause takes hold is finished, and one more for rounding.
    neededHeadroom = line * Seconds{pauseDelay + spec.linkLatency + spec.switchLatency}.count() + 2 * packet;
    headroom = inBytes(transport.pfcHeadroom).value_or(neededHeadroom);

    const double usual = std::min(line * Seconds{usualMarkingDelay}.count(), buffer * maxOfBufferUnmarked);
    const bool marks = transport.congestionControl != CongestionControl::None && !isScheduled;
    markFrom = marks ? inBytes(transport.ecnThreshold).value_or(std::max(usual, packet)) : unlimited;
    markAll = markFrom * (transport.congestionControl == CongestionControl::Dcqcn ? markAllOverMarkFrom : 1);

    longestRoundTrip = PathLatency(spec).roundTrip(fabric.count(Tier::Core) > 0 ? 6 : 4, full) +
                       Seconds{packet / line} +
                       (isScheduled ? scenario.routing.grantLatency : Microseconds{});
    const bool hasWindow = scenario.protocol() != Protocol::GoBackN ||
                           transport.congestionControl == CongestionControl::Window || isScheduled;
    window = hasWindow ? std::ceil(roundTripsInWindow * line * longestRoundTrip.count() / packet) : unlimited;
}

} // namespace stallscope
