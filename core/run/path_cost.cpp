#include "core/run/path_cost.h"

#include <cmath>

namespace stallscope {
namespace {

bool takesSeveralPaths(const Network& network, std::span<const Share> shares, int links) {
    return std::ssize(shares) > links ||
           std::ranges::any_of(shares, [&](const Share& share) { return network.linksIn(share.port) > 1; });
}

} // namespace

/// Two paths' delays differ by a Laplace variable, so a packet overtakes the one before it with chance
/// exp(−spacing / skew) / 2. Go-back-N takes that for a loss, which costs it a round trip.
PathCost reorderingCost(const Scenario& scenario, const PathLatency& latency, const WireMessage& message,
                        int links, double sharers) {
    const double spacing = sharers * message.largestPacketBytes / scenario.fabric.nicRate().bytesPerSecond();
    const double overtakes = std::exp(-spacing / Seconds{scenario.routing.pathSkew}.count()) / 2;
    const double rewinds = (message.packets - 1) * overtakes;
    const double trip = latency.roundTrip(links, message).count();
    const double resent = std::min(trip / spacing, message.packets / 2);
    return {.resendFactor = 1 + rewinds * resent / message.packets,
            .idleTime = rewinds * (trip - resent * spacing)};
}

bool isSensitiveToReordering(const Scenario& scenario) {
    return scenario.routing.reordersPackets() && scenario.protocol() == Protocol::GoBackN &&
           scenario.routing.pathSkew.count() > 0;
}

PathCost pathCost(const JobRoutes& routes, const WireMessage& message, std::span<const Share> shares,
                  int links, double sharers) {
    const RoutingSpec& routing = routes.scenario.routing;
    if (routes.network.scheme() == RoutingScheme::Scheduled && links > 2) {
        const double packet = message.bytes / message.packets;
        const double cells = std::ceil(packet / routing.cell.asDouble() - 1e-9);
        return {.cellFactor = cells * (routing.cell.asDouble() + routing.cellHeader.asDouble()) / packet,
                .grantTime = Seconds{routing.grantLatency}.count()};
    }
    if (routes.reorders && takesSeveralPaths(routes.network, shares, links)) {
        return reorderingCost(routes.scenario, routes.latency, message, links, sharers);
    }
    return {};
}

} // namespace stallscope
