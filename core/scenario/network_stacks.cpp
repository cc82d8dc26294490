#include "core/scenario/network_stacks.h"

#include <algorithm>

namespace stallscope {

std::span<const NetworkStack> networkStacks() {
    static const std::vector<NetworkStack> table{
        {"roce",
         "RoCEv2",
         "ECMP, go-back-N, PFC and DCQCN.",
         "",
         {"Go-back-N, PFC and DCQCN (Zhu et al., SIGCOMM 2015).",
          "A timer that doubles (NVIDIA's notes on adaptive retransmission)."},
         {"The first timeout is 1 ms. ConnectX's default is not published."}},
        {"infiniband",
         "InfiniBand",
         "Adaptive routing, credits and link retry.",
         "routing.scheme=adaptive transport.pfc=off transport.credits=on transport.congestion_control=none "
         "transport.link_retry=on transport.header_bytes=26",
         {"Credit-based flow control, and 26 B of headers and checksums (InfiniBand specification).",
          "Adaptive routing and link retry (NVIDIA's MLNX-OS manual)."},
         {"Every link has link retry. The manual leaves out cables over 30 m.",
          "NICs take packets out of order, and resend only what is lost.", "Congestion control is off.",
          "The timer is the scenario's. For NCCL's fixed one, choose the 4.3 s timeout preset."},
         SwitchFamily::InfiniBand},
        {"spectrum-x",
         "Spectrum-X",
         "Adaptive routing, selective repeat, PFC, and plane failover in 3 ms.",
         "routing.scheme=adaptive transport.failover_ms=3",
         {"Lossless, with a route for each packet by queue depth (arXiv 2605.21187, from a summary).",
          "A NIC leaves a failed plane within 3 ms (the same)."},
         {"DCQCN stands in for its congestion control, which is not published.",
          "Selective repeat, and no link retry."},
         SwitchFamily::SpectrumX},
        {"ultra-ethernet",
         "Ultra Ethernet",
         "Packet spraying, trimming, NSCC, link retry and path retirement, without PFC.",
         "routing.scheme=spray transport.protocol=trimming transport.pfc=off "
         "transport.congestion_control=nscc "
         "transport.link_retry=on transport.retire_paths=on",
         {"Spraying, trimming, and NSCC with its constants (the consortium's simulator, uet-htsim).",
          "Link retry with 3 replays (the example profile in OCP SAI)."},
         {"Link retry is on, and credits are off. Both are options.",
          "A path that loses a packet is retired, which stands in for REPS.",
          "Headers are as large as RoCEv2's."}},
        {"mrc",
         "MRC",
         "Packet spraying, trimming, NSCC and path retirement, without PFC.",
         "routing.scheme=spray transport.protocol=trimming transport.pfc=off "
         "transport.congestion_control=nscc "
         "transport.retire_paths=on transport.header_bytes=142",
         {"Spraying, trimming, NSCC and no PFC (arXiv 2605.04333, from a summary).",
          "A loss retires a path until a probe succeeds (the same).",
          "IPv6 in IPv6 adds 40 B to a packet (the same).", "A timer that backs off (OCP's mrc.h)."},
         {"The probe interval is 10 ms, and the first timeout 1 ms.", "There is no link retry."}},
        {"scheduled",
         "Scheduled",
         "A fabric that sprays cells under credit-based flow control, with RoCEv2 NICs.",
         "routing.scheme=scheduled",
         {"Cells are sprayed against credits from virtual output queues (Meta's DSF, from a summary)."},
         {"Cells have 256 B and a 16 B header, and a grant takes 2 µs.", "There is no link retry."}},
        {"tcp",
         "TCP",
         "ECMP and TCP, without PFC.",
         "transport.protocol=tcp transport.pfc=off transport.congestion_control=window",
         {"A timeout of at least 200 ms (Linux) that doubles (RFC 6298)."},
         {"A window that heeds ECN marks, as DCTCP's does.", "There is no tail loss probe.",
          "Hosts keep up with the link, and headers are as large as RoCEv2's."}},
    };
    return table;
}

const NetworkStack& networkStack(std::string_view name) {
    return *std::ranges::find(networkStacks(), name, &NetworkStack::name);
}

} // namespace stallscope
