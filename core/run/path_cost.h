#pragma once

#include "core/run/job_routes.h"
#include "core/transport/wire.h"

namespace stallscope {

/// What load balancing adds to one message. docs/model/balancing.md derives it.
struct PathCost {
    /// Wire bytes over the message's own: everywhere, from resending, and between switches, from cells too.
    double resendFactor = 1;
    double cellFactor = 1;
    /// Seconds for which the connection waits and sends nothing.
    double idleTime = 0;
    double grantTime = 0;

    double factorOn(PortId port, const Network& network) const {
        return resendFactor * (cellFactor != 1 && network.joinsSwitches(port) ? cellFactor : 1);
    }
    bool addsBytes() const { return resendFactor * cellFactor != 1; }
};

/// True when packets overtake each other, and the protocol takes that for a loss.
bool isSensitiveToReordering(const Scenario& scenario);

/// What that costs a message. Its NIC serves `sharers` connections in turn.
PathCost reorderingCost(const Scenario& scenario, const PathLatency& latency, const WireMessage& message,
                        int links, double sharers = 1);

/// For a connection with these shares, over `links` links.
PathCost pathCost(const JobRoutes& routes, const WireMessage& message, std::span<const Share> shares,
                  int links, double sharers = 1);

} // namespace stallscope
