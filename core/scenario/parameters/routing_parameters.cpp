#include "core/scenario/parameters/accessors.h"
#include "core/scenario/parameters/parameter_tables.h"

namespace stallscope {
namespace {

template <RoutingScheme Scheme>
bool routesBy(const Scenario& scenario, Indices /*unused*/) {
    return scenario.routing.scheme == Scheme;
}

std::string_view needsEntropy(const Scenario& scenario, Indices /*unused*/) {
    if (!scenario.routing.picksPaths()) {
        return "Every connection already uses every path.";
    }
    return scenario.hashSeparatesFlows()
               ? ""
               : "The hash uses only addresses, so all queue pairs take the same path.";
}

std::string_view needsHashing(const Scenario& scenario, Indices /*unused*/) {
    return scenario.routing.picksPaths() ? "" : "Paths are not hashed.";
}

std::string_view needsReordering(const Scenario& scenario, Indices /*unused*/) {
    if (!scenario.routing.reordersPackets()) {
        return "Packets arrive in order.";
    }
    return scenario.transport.protocol == Protocol::GoBackN ? ""
                                                            : "The protocol accepts packets in any order.";
}

} // namespace

std::vector<Parameter> routingParameters() {
    using accessors::member;
    return {
        {.key = "routing.scheme",
         .inCodes = {3, "ecmp"},
         .label = "Load balancing",
         .help = "ECMP hashes each queue pair onto one path. A flowlet takes the least loaded uplink after a "
                 "gap. Adaptive routing sends packets on paths with free capacity; spraying gives all paths "
                 "equal shares. A scheduled fabric sprays cells under credit-based flow control.",
         .section = Section::Main,
         .kind = ValueKind::Choice,
         .choices = {{"ecmp", "ECMP"},
                     {"flowlet", "Flowlet"},
                     {"adaptive", "Adaptive"},
                     {"spray", "Packet spray"},
                     {"scheduled", "Scheduled"}},
         .access = member(&RoutingSpec::scheme)},
        {.key = "routing.qps",
         .inCodes = {11, "1"},
         .label = "Queue pairs",
         .help = "Queue pairs per connection and plane. Each carries an equal share and is hashed "
                 "separately. NCCL uses 1 by default; Meta uses 16.",
         .section = Section::Routing,
         .kind = ValueKind::Count,
         .allowed = {1, 128},
         .slider = {1, 64},
         .scale = Scale::Logarithmic,
         .access = member(&RoutingSpec::queuePairs),
         .inactive = needsEntropy},
        {.key = "routing.hash",
         .inCodes = {52, "udp-port"},
         .label = "Hash fields",
         .help = "The fields that a switch hashes in addition to the two addresses. Only IPv6 has a flow "
                 "label. RoCEv2 fabrics usually hash the UDP source port.",
         .section = Section::Routing,
         .kind = ValueKind::Choice,
         .choices = {{"udp-port", "UDP port"}, {"flow-label", "Flow label"}, {"addresses", "Addresses only"}},
         .access = member(&RoutingSpec::hash),
         .inactive = needsHashing},
        {.key = "routing.flowlet_gap_us",
         .inCodes = {53, "64 µs"},
         .label = "Flowlet gap",
         .help = "The idle time after which a flow may change path. RDMA is idle only between messages and "
                 "between collectives. Usually tens to hundreds of µs.",
         .section = Section::Routing,
         .unit = "µs",
         .allowed = {0.01, 1e9},
         .slider = {1, 1e5},
         .scale = Scale::Logarithmic,
         .access = member(&RoutingSpec::flowletGap),
         .applies = routesBy<RoutingScheme::Flowlet>},
        {.key = "routing.path_skew_us",
         .inCodes = {54, "0.1 µs"},
         .label = "Path skew",
         .help = "The mean difference in delay between two paths, from queues and cable lengths. 0.1 µs is "
                 "about one packet at 400G, or 20 m of fibre.",
         .section = Section::Routing,
         .unit = "µs",
         .allowed = {0, 1e4},
         .slider = {0.001, 10},
         .scale = Scale::Logarithmic,
         .access = member(&RoutingSpec::pathSkew),
         .inactive = needsReordering},
        {.key = "routing.cell_bytes",
         .inCodes = {55, "256 B"},
         .label = "Cell size",
         .help = "The payload of a cell. Each packet is cut into whole cells. Usually a few hundred bytes.",
         .section = Section::Routing,
         .kind = ValueKind::Size,
         .allowed = {16, 65536},
         .slider = {64, 4096},
         .scale = Scale::Logarithmic,
         .access = member(&RoutingSpec::cell),
         .applies = routesBy<RoutingScheme::Scheduled>},
        {.key = "routing.cell_header_bytes",
         .inCodes = {56, "16 B"},
         .label = "Cell header",
         .help = "The overhead of a cell on the wire, in addition to its payload. The default of 16 is an "
                 "assumption.",
         .section = Section::Routing,
         .kind = ValueKind::Size,
         .allowed = {0, 1024},
         .access = member(&RoutingSpec::cellHeader),
         .applies = routesBy<RoutingScheme::Scheduled>},
        {.key = "routing.grant_latency_us",
         .inCodes = {57, "2 µs"},
         .label = "Grant latency",
         .help = "The time from a leaf's credit request to the grant. It is about one round trip between "
                 "leaves, or a few µs.",
         .section = Section::Routing,
         .unit = "µs",
         .allowed = {0, 1e6},
         .slider = {0.1, 100},
         .scale = Scale::Logarithmic,
         .access = member(&RoutingSpec::grantLatency),
         .applies = routesBy<RoutingScheme::Scheduled>},
    };
}

} // namespace stallscope
