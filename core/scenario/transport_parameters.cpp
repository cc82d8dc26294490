#include "core/scenario/accessors.h"
#include "core/scenario/parameter_tables.h"

namespace stallscope {
namespace {

std::string_view needsHashing(const Scenario& scenario, Indices /*unused*/) {
    return scenario.routing.scheme == RoutingScheme::Ecmp ? "" : "Every connection already uses every path.";
}

std::string_view needsLoss(const Scenario& scenario, Indices /*unused*/) {
    return scenario.loss.rate.value > 0 ? "" : "Nothing is lost.";
}

std::string_view needsPacketLoss(const Scenario& /*unused*/, Indices /*unused*/) {
    return "A lost operation costs one timeout under any protocol.";
}

std::string_view needsQueues(const Scenario& /*unused*/, Indices /*unused*/) {
    return "Queues are not modelled: links are shared fairly and never overflow.";
}

} // namespace

std::vector<Parameter> transportParameters() {
    using accessors::member;
    return {
        {.key = "routing.scheme",
         .label = "Load balancing",
         .help = "ECMP hashes each queue pair onto one path for the whole run. Spraying gives every path an "
                 "equal share of the packets.",
         .section = Section::Main,
         .kind = ValueKind::Choice,
         .choices = {{"ecmp", "ECMP"}, {"spray", "Packet spray"}},
         .access = member(&RoutingSpec::scheme)},
        {.key = "routing.qps",
         .label = "Queue pairs",
         .help =
             "Queue pairs per connection. Each carries an equal share and is hashed on its own. NCCL uses 1 "
             "unless told otherwise; Meta uses 16.",
         .section = Section::Transport,
         .kind = ValueKind::Count,
         .allowed = {1, 128},
         .slider = {1, 64},
         .scale = Scale::Logarithmic,
         .access = member(&RoutingSpec::queuePairs),
         .inactive = needsHashing},
        {.key = "transport.protocol",
         .label = "Protocol",
         .help = "How a sender recovers a lost packet.",
         .section = Section::Transport,
         .kind = ValueKind::Choice,
         .choices = {{"go-back-n", "Go-back-N (RoCEv2)"},
                     {"selective-repeat", "Selective repeat"},
                     {"trimming", "Trimming (Ultra Ethernet)"},
                     {"tcp", "TCP"}},
         .access = member(&TransportSpec::protocol),
         .inactive = needsPacketLoss},
        {.key = "transport.timeout_us",
         .label = "Timeout",
         .help = "How long a sender waits before it sends again. NCCL's default is 4.3 s; a tuned NIC takes "
                 "about 1 ms.",
         .section = Section::Transport,
         .unit = "µs",
         .allowed = {0.1, 1e9},
         .slider = {10, 1e7},
         .scale = Scale::Logarithmic,
         .access = member(&TransportSpec::timeout),
         .inactive = needsLoss},
        {.key = "transport.retries",
         .label = "Retries",
         .help = "How often the same data is sent again before the job fails. NCCL allows 7.",
         .section = Section::Transport,
         .kind = ValueKind::Count,
         .allowed = {0, 1000},
         .slider = {0, 15},
         .access = member(&TransportSpec::retries),
         .inactive = needsLoss},
        {.key = "transport.operation_bytes",
         .label = "Operation size",
         .help = "A message is split into RDMA operations of at most this size. NCCL uses 128 KiB to 1 MiB.",
         .section = Section::Transport,
         .kind = ValueKind::Size,
         .allowed = {64, 0x1p50},
         .slider = {0x1p12, 0x1p30},
         .scale = Scale::Logarithmic,
         .access = member(&TransportSpec::operationSize)},
        {.key = "transport.mtu_bytes",
         .label = "MTU",
         .help = "The payload of a full packet. RoCE allows 256 to 4,096 bytes.",
         .section = Section::Transport,
         .kind = ValueKind::Size,
         .allowed = {64, 0x1p20},
         .slider = {256, 8192},
         .scale = Scale::Logarithmic,
         .access = member(&TransportSpec::mtu)},
        {.key = "transport.header_bytes",
         .label = "Header",
         .help = "Wire bytes of a packet beyond its payload, with preamble and gap.",
         .section = Section::Transport,
         .kind = ValueKind::Size,
         .allowed = {0, 4096},
         .automatic = "82 bytes, as RoCEv2 over IPv4",
         .access = member(&TransportSpec::header)},
        {.key = "transport.message_overhead_us",
         .label = "Message overhead",
         .help = "Host time for each message, during which its connection sends nothing. Usually a few µs.",
         .section = Section::Transport,
         .unit = "µs",
         .allowed = {0, 1e6},
         .slider = {0.1, 100},
         .scale = Scale::Logarithmic,
         .access = member(&TransportSpec::messageOverhead)},
        {.key = "transport.pfc",
         .label = "PFC",
         .help = "Priority flow control pauses the sender upstream before a buffer overflows. It does not "
                 "prevent corruption.",
         .section = Section::Transport,
         .kind = ValueKind::Flag,
         .access = member(&TransportSpec::pfc),
         .inactive = needsQueues},
        {.key = "transport.congestion_control",
         .label = "Congestion control",
         .help = "What slows senders down when queues grow.",
         .section = Section::Transport,
         .kind = ValueKind::Choice,
         .choices = {{"none", "None"}, {"dcqcn", "DCQCN"}, {"window", "Window"}},
         .access = member(&TransportSpec::congestionControl),
         .inactive = needsQueues},
        {.key = "loss.rate",
         .label = "Loss rate",
         .help = "The chance of losing one operation, such as 0.1% or 1 in 1000.",
         .section = Section::Main,
         .kind = ValueKind::Probability,
         .allowed = {0, 1},
         .slider = {1e-15, 0.1},
         .scale = Scale::Logarithmic,
         .access = member(&LossSpec::rate)},
        {.key = "loss.per",
         .label = "Loss unit",
         .help =
             "What the loss rate counts. A lost operation holds its connection for one timeout and is sent "
             "again.",
         .section = Section::Main,
         .kind = ValueKind::Choice,
         .choices = {{"operation", "per operation"}},
         .access = member(&LossSpec::per)},
    };
}

} // namespace stallscope
