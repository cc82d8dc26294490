#pragma once

#include "core/flow/mishaps.h"
#include "core/flow/wire.h"

#include <optional>

namespace stallscope {

/// One connection, as far as its losses depend on it. Times are seconds.
struct Exposure {
    WireMessage message;
    double messages = 1;
    int links = 0;
    int queuePairs = 1;
    /// One message on the wire: with the path to itself, and at the rate it gets.
    double soloTime = 0;
    double sendTime = 0;
    /// The share of its packets that faulty links lose.
    double linkLoss = 0;
    /// The share that a full buffer drops, and whether that lasts until the connection's last packet.
    double overflow = 0;
    bool overflowsToTheEnd = false;

    bool operator==(const Exposure&) const = default;
};

/// What loss costs a connection under the scenario's protocol. docs/model/loss.md derives the costs.
class Recovery {
public:
    struct Site {
        Mishap kind = Mishap::Timeout;
        MishapSite site;
    };

    explicit Recovery(const Scenario& scenario);

    /// Valid until the next call. The sites' connection is left at 0.
    std::span<const Site> sitesOf(const Exposure& exposure);

private:
    void addPacketLoss(const Exposure& exposure, double chance);
    void addOverflow(const Exposure& exposure);
    void addAtTail(const Exposure& exposure, const Setback& setback);

    const Scenario& scenario_;
    double chancePerTrial_;
    std::optional<Exposure> last_;
    std::vector<Site> sites_;
};

/// How long a sender waits for a lost packet that nothing follows.
Seconds packetTimeout(const TransportSpec& transport);

} // namespace stallscope
