#pragma once

#include "core/base/free_list.h"
#include "core/base/random.h"
#include "core/fabric/network.h"
#include "core/packet/state/event_queue.h"
#include "core/packet/state/packet.h"
#include "core/packet/state/packet_run.h"
#include "core/transport/thresholds.h"

namespace stallscope {

/// What all parts of the engine share in one run.
struct RunState {
    const Scenario& scenario;
    const Network& network;
    const Thresholds thresholds;
    RandomKey key;
    EventQueue events;
    FreeList<Packet> packets;
    /// By job.
    std::vector<PacketCounts> counts;
    /// By connection, the packets and operations that it has lost.
    std::vector<std::uint32_t> losses;
    /// By packet, when it left its NIC. Only NSCC needs that.
    std::vector<Ticks> sendTimes;
    const DataRate cableRate = chooseSwitches(scenario.fabric).cableRate;

    const Fabric& fabric() const { return network.fabric(); }
    Ticks now() const { return events.now(); }
    bool isScheduled() const { return scenario.routing.scheme == RoutingScheme::Scheduled; }
};

} // namespace stallscope
