#include "core/scenario/parameters/accessors.h"
#include "core/scenario/parameters/parameter_tables.h"

namespace stallscope {
namespace {

bool usesTcp(const Scenario& scenario, Indices /*unused*/) {
    return scenario.protocol() == Protocol::Tcp;
}

bool usesPfc(const Scenario& scenario, Indices /*unused*/) {
    return scenario.transport.pfc;
}

bool usesEcn(const Scenario& scenario, Indices /*unused*/) {
    return scenario.transport.congestionControl != CongestionControl::None;
}

bool hasFixedWindow(const Scenario& scenario, Indices /*unused*/) {
    return scenario.hasFixedWindow();
}

bool usesDcqcn(const Scenario& scenario, Indices /*unused*/) {
    return scenario.transport.congestionControl == CongestionControl::Dcqcn;
}

} // namespace

std::vector<Parameter> transportParameters() {
    using accessors::member;
    return {
        {.key = "transport.protocol",
         .inCodes = {12, "auto"},
         .label = "Protocol",
         .help = "How a sender recovers a lost packet. With go-back-N, RoCEv2 retransmits everything from "
                 "the lost packet on. Trimming, as in Ultra Ethernet, forwards the header of a packet that "
                 "does not fit in the queue. A lost operation costs one timeout with every protocol.",
         .section = Section::Transport,
         .kind = ValueKind::Choice,
         .choices = {{"go-back-n", "Go-back-N"},
                     {"selective-repeat", "Selective repeat"},
                     {"trimming", "Trimming"},
                     {"tcp", "TCP"}},
         .automatic = "selective repeat under adaptive routing or spraying, else go-back-N",
         .access = member(&TransportSpec::protocol)},
        {.key = "transport.timeout_us",
         .inCodes = {13, "1 ms"},
         .label = "Timeout",
         .help = "How long a sender waits before it retransmits. NCCL's default is 4.3 s; a tuned NIC takes "
                 "about 1 ms. It also runs out for packets that only wait in a long queue.",
         .section = Section::Transport,
         .unit = "µs",
         .allowed = {0.1, 1e9},
         .slider = {10, 1e7},
         .scale = Scale::Logarithmic,
         .access = member(&TransportSpec::timeout)},
        {.key = "transport.min_rto_ms",
         .inCodes = {58, "200 ms"},
         .label = "Minimum RTO",
         .help = "TCP waits at least this long to retransmit after a tail loss. Linux uses 200 ms.",
         .section = Section::Transport,
         .unit = "ms",
         .allowed = {0, 1e6},
         .slider = {0.1, 1000},
         .scale = Scale::Logarithmic,
         .access = member(&TransportSpec::minimumRto),
         .applies = usesTcp},
        {.key = "transport.retries",
         .inCodes = {59, "7"},
         .label = "Retries",
         .help = "How many times the same data is retransmitted before the job fails. NCCL allows 7.",
         .section = Section::Transport,
         .kind = ValueKind::Count,
         .allowed = {0, 1000},
         .slider = {0, 15},
         .access = member(&TransportSpec::retries)},
        {.key = "transport.operation_bytes",
         .inCodes = {60, "256 KiB"},
         .label = "Operation size",
         .help = "A message is split into RDMA operations of at most this size. NCCL uses 128 KiB to 1 MiB.",
         .section = Section::Transport,
         .kind = ValueKind::Size,
         .allowed = {64, 0x1p50},
         .slider = {0x1p12, 0x1p30},
         .scale = Scale::Logarithmic,
         .access = member(&TransportSpec::operationSize)},
        {.key = "transport.mtu_bytes",
         .inCodes = {61, "4 KiB"},
         .label = "MTU",
         .help = "The payload of a full packet. RoCE allows 256 to 4,096 bytes.",
         .section = Section::Transport,
         .kind = ValueKind::Size,
         .allowed = {64, 0x1p20},
         .slider = {256, 8192},
         .scale = Scale::Logarithmic,
         .access = member(&TransportSpec::mtu)},
        {.key = "transport.ip",
         .inCodes = {62, "ipv4"},
         .label = "IP version",
         .help = "IPv6 has a header 20 bytes longer, and a flow label that switches may hash.",
         .section = Section::Transport,
         .kind = ValueKind::Choice,
         .choices = {{"ipv4", "IPv4"}, {"ipv6", "IPv6"}},
         .access = member(&TransportSpec::ip)},
        {.key = "transport.header_bytes",
         .inCodes = {63, "auto"},
         .label = "Header",
         .help = "The overhead of a packet on the wire, including the preamble and inter-packet gap.",
         .section = Section::Transport,
         .kind = ValueKind::Size,
         .allowed = {0, 4096},
         .usual = {32, 128},
         .automatic = "as in RoCEv2: 82 bytes over IPv4, 102 over IPv6",
         .access = member(&TransportSpec::header)},
        {.key = "transport.message_overhead_us",
         .inCodes = {64, "2 µs"},
         .label = "Message overhead",
         .help = "Host time for each message, during which its connection sends nothing. Usually a few µs.",
         .section = Section::Transport,
         .unit = "µs",
         .allowed = {0, 1e6},
         .slider = {0.1, 100},
         .scale = Scale::Logarithmic,
         .access = member(&TransportSpec::messageOverhead)},
        {.key = "transport.efficiency_by_size",
         .inCodes = {106, ""},
         .label = "Efficiency by size",
         .help = "A collective of each size sends its bytes divided by this efficiency, such as 1 MiB: 45%, "
                 "1 GiB: 100%. To model another library, use it with library.protocol set to ideal. Usually "
                 "empty, for 100% at every size.",
         .section = Section::Transport,
         .kind = ValueKind::Text,
         .access = member(&TransportSpec::efficiencyBySize)},
        {.key = "transport.pfc",
         .inCodes = {22, "on"},
         .label = "PFC",
         .help = "Priority flow control pauses the upstream sender before a buffer overflows. It does not "
                 "prevent corruption. RoCEv2 fabrics usually have it on.",
         .section = Section::Transport,
         .kind = ValueKind::Flag,
         .access = member(&TransportSpec::pfc),
         .inactive = needsQueues},
        {.key = "transport.pfc_xoff_bytes",
         .inCodes = {65, "auto"},
         .label = "PFC XOFF",
         .help = "The switch pauses a port when this many bytes from it are queued. Usually hundreds of kB "
                 "to a few MB.",
         .section = Section::Transport,
         .kind = ValueKind::Size,
         .allowed = {1, 0x1p40},
         .usual = {1e4, 1e7},
         .automatic = "an eighth of the free buffer",
         .access = member(&TransportSpec::pfcXoff),
         .inactive = needsQueues,
         .applies = usesPfc},
        {.key = "transport.pfc_xon_bytes",
         .inCodes = {66, "auto"},
         .label = "PFC XON",
         .help = "A paused port resumes when its queued bytes fall to this level. It is at most XOFF, and "
                 "usually a packet or two below it.",
         .section = Section::Transport,
         .kind = ValueKind::Size,
         .allowed = {0, 0x1p40},
         .usual = {1e4, 1e7},
         .automatic = "3 KiB below XOFF",
         .access = member(&TransportSpec::pfcXon),
         .inactive = needsQueues,
         .applies = usesPfc},
        {.key = "transport.pfc_headroom_bytes",
         .inCodes = {67, "auto"},
         .label = "PFC headroom",
         .help = "Buffer for the data that still arrives after XOFF, until the pause takes effect. With too "
                 "little, a lossless fabric drops packets. About 100 kB at 400G on a 50 m cable.",
         .section = Section::Transport,
         .kind = ValueKind::Size,
         .allowed = {0, 0x1p40},
         .usual = {1e4, 1e6},
         .automatic = "for each port, enough for its cable and the sender's response; the most is shown",
         .access = member(&TransportSpec::pfcHeadroom),
         .inactive = needsQueues,
         .applies = usesPfc},
        {.key = "transport.congestion_control",
         .inCodes = {23, "dcqcn"},
         .label = "Congestion control",
         .help = "How senders slow down when queues grow. DCQCN starts at line rate and halves its rate on "
                 "each notification. A window limits each sender to one round trip of data from the start. "
                 "RoCEv2 fabrics usually run DCQCN.",
         .section = Section::Transport,
         .kind = ValueKind::Choice,
         .choices = {{"none", "None"}, {"dcqcn", "DCQCN"}, {"window", "Window"}},
         .access = member(&TransportSpec::congestionControl),
         .inactive = needsQueues},
        {.key = "transport.ecn_bytes",
         .inCodes = {68, "auto"},
         .label = "ECN threshold",
         .help = "The queue depth at which a switch starts to mark packets. Usually a few hundred kB, and "
                 "well below XOFF.",
         .section = Section::Transport,
         .kind = ValueKind::Size,
         .allowed = {0, 0x1p40},
         .usual = {1e4, 1e7},
         .automatic = "16 µs of the link: 800 kB at 400G",
         .access = member(&TransportSpec::ecnThreshold),
         .inactive = needsQueues,
         .applies = usesEcn},
        {.key = "transport.cnp_interval_us",
         .inCodes = {69, "50 µs"},
         .label = "CNP interval",
         .help = "The minimum time between two congestion notifications to one sender, usually 4 to 50 µs.",
         .section = Section::Transport,
         .unit = "µs",
         .allowed = {0, 1e6},
         .slider = {1, 1000},
         .scale = Scale::Logarithmic,
         .access = member(&TransportSpec::cnpInterval),
         .inactive = needsQueues,
         .applies = usesDcqcn},
        {.key = "transport.min_rate_gbps",
         .inCodes = {118, "1 Gb/s"},
         .label = "DCQCN minimum rate",
         .help =
             "DCQCN cuts no queue pair below this rate. With a lower one, senders take longer to recover; "
             "with a higher one, a large incast needs PFC. HPCC uses 1 Gb/s and SimAI 0.1. ConnectX NICs "
             "come with 0.001.",
         .section = Section::Transport,
         .unit = "Gb/s",
         .allowed = {0.001, 1e6},
         .slider = {0.001, 100},
         .scale = Scale::Logarithmic,
         .access = member(&TransportSpec::minRate),
         .inactive = needsQueues,
         .applies = usesDcqcn},
        {.key = "transport.window_per",
         .inCodes = {124, "queue-pair"},
         .label = "Window per",
         .help =
             "Without congestion control, selective repeat and trimming keep at most 1.5 round trips of "
             "data under way. Real NICs count that for each queue pair, so a large all-to-all can "
             "overflow a buffer. Textbook formulas hold if the all-to-all's queue pairs on a NIC divide it.",
         .section = Section::Transport,
         .kind = ValueKind::Choice,
         .choices = {{"queue-pair", "Queue pair"}, {"nic", "NIC"}},
         .access = member(&TransportSpec::windowScope),
         .inactive = needsQueues,
         .applies = hasFixedWindow},
    };
}

std::vector<Parameter> lossParameters() {
    using accessors::member;
    return {
        {.key = "loss.rate",
         .inCodes = {1, "0.1%"},
         .label = "Loss rate",
         .help = "The probability of losing one operation, packet or bit, such as 0.1% or 1 in 1000. 400G "
                 "Ethernet aims at 1e-13 per bit after FEC.",
         .section = Section::Main,
         .kind = ValueKind::Probability,
         .allowed = {0, 1},
         .slider = {1e-15, 0.1},
         .scale = Scale::Logarithmic,
         .access = member(&LossSpec::rate)},
        {.key = "loss.per",
         .inCodes = {5, "operation"},
         .label = "Loss unit",
         .help = "What the loss rate counts: operations or packets end to end, or bits on each link, after "
                 "or before the RS(544,514) error correction.",
         .section = Section::Main,
         .kind = ValueKind::Choice,
         .choices = {{"operation", "per operation"},
                     {"packet", "per packet"},
                     {"bit", "per bit"},
                     {"bit-before-fec", "per bit, pre-FEC"}},
         .access = member(&LossSpec::per)},
    };
}

} // namespace stallscope
