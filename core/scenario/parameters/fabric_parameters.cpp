#include "core/scenario/parameters/accessors.h"
#include "core/scenario/parameters/parameter_tables.h"

namespace stallscope {
namespace {

std::string_view needsTraffic(const Scenario& scenario, Indices /*unused*/) {
    return scenario.fabric.gpus <= scenario.fabric.gpusInDomain() ? "No traffic leaves the node." : "";
}

std::string_view needsRails(const Scenario& scenario, Indices /*unused*/) {
    return scenario.fabric.hasRails() ? "" : "The topology sets the tiers.";
}

std::string_view needsPods(const Scenario& scenario, Indices /*unused*/) {
    const FabricSpec& fabric = scenario.fabric;
    const bool mayHavePods = fabric.topology == Topology::FatTree || (fabric.hasRails() && fabric.tiers != 2);
    return mayHavePods ? "" : "This fabric has no third tier.";
}

std::string_view needsScaleUp(const Scenario& scenario, Indices /*unused*/) {
    return scenario.fabric.gpusInDomain() == 1 ? "Each node has one GPU." : "";
}

std::string_view needsRelays(const Scenario& scenario, Indices /*unused*/) {
    return (scenario.fabric.hasRails() || scenario.fabric.custom) && scenario.fabric.nicsInNode() > 1
               ? ""
               : "There is no other rail to reach.";
}

} // namespace

std::vector<Parameter> fabricParameters() {
    using accessors::member;
    return {
        {.key = "fabric.gpus",
         .inCodes = {0, "256"},
         .label = "GPUs",
         .help = "GPUs in the cluster. The last node, leaf and pod may be part full. A rack has 8 to 72, a "
                 "training cluster 1,000 to 100,000.",
         .section = Section::Main,
         .kind = ValueKind::Count,
         .allowed = {1, maxGpus},
         .slider = {1, maxGpus},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::gpus)},
        {.key = "fabric.topology",
         .inCodes = {2, "leaf-spine"},
         .label = "Topology",
         .help =
             "Leaf-spine has two tiers and a fat-tree three. With rails, GPU i of every node shares a leaf "
             "with GPU i of its neighbours. Rail-only has no links between rails. A custom fabric comes from "
             "a topology file.",
         .section = Section::Main,
         .kind = ValueKind::Choice,
         .slider = {0, static_cast<int>(Topology::Custom) - 1},
         .choices = {{"leaf-spine", "Leaf-spine"},
                     {"fat-tree", "Fat-tree"},
                     {"rail-optimized", "Rail-optimized"},
                     {"rail-only", "Rail-only"},
                     {"custom", "Imported"}},
         .access = member(&FabricSpec::topology)},
        {.key = "fabric.oversubscription",
         .inCodes = {4, "1"},
         .label = "Oversubscription",
         .help = "A leaf's NIC ports over its uplinks. 1:1 is non-blocking; 2:1 to 4:1 saves switches.",
         .section = Section::Main,
         .unit = ":1",
         .allowed = {0.25, 1024},
         .slider = {1, 16},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::oversubscription),
         .inactive = needsTraffic},
        {.key = "fabric.gpus_per_node",
         .inCodes = {35, "8"},
         .label = "GPUs per node",
         .help = "GPUs that share NVLink in one server, usually 8 or 4.",
         .section = Section::Fabric,
         .kind = ValueKind::Count,
         .allowed = {1, 128},
         .slider = {1, 16},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::gpusPerNode)},
        {.key = "fabric.nics_per_node",
         .inCodes = {36, "auto"},
         .label = "NICs per node",
         .help = "With fewer NICs than GPUs, neighbouring GPUs share one. Training servers usually have one "
                 "for each GPU.",
         .section = Section::Fabric,
         .kind = ValueKind::Count,
         .allowed = {1, 128},
         .automatic = "one for each GPU",
         .access = member(&FabricSpec::nicsPerNode),
         .inactive = needsTraffic},
        {.key = "fabric.scale_up_domain",
         .inCodes = {37, "auto"},
         .label = "NVLink domain",
         .help = "GPUs that share NVLink, in whole nodes: 72 in a GB200 NVL72 rack. Elsewhere it is usually "
                 "one node.",
         .section = Section::Fabric,
         .kind = ValueKind::Count,
         .allowed = {1, 1024},
         .automatic = "one node",
         .access = member(&FabricSpec::scaleUpDomain)},
        {.key = "fabric.pxn",
         .inCodes = {38, "on"},
         .label = "PXN relay",
         .help = "A GPU reaches another rail over NVLink first, through the NIC of a neighbour in its job. "
                 "On by default in NCCL.",
         .section = Section::Fabric,
         .kind = ValueKind::Flag,
         .access = member(&FabricSpec::pxn),
         .inactive = needsRelays},
        {.key = "fabric.planes",
         .inCodes = {39, "1"},
         .label = "Planes",
         .help = "Separate copies of the fabric. Each NIC has one port of the link speed in each. Alibaba's "
                 "HPN has 2. Most fabrics have 1.",
         .section = Section::Fabric,
         .kind = ValueKind::Count,
         .allowed = {1, 8},
         .slider = {1, 8},
         .access = member(&FabricSpec::planes),
         .inactive = needsTraffic},
        {.key = "fabric.nics_per_leaf",
         .inCodes = {40, "32"},
         .label = "NICs per leaf",
         .help = "Ports of a leaf that face the GPUs, usually half its radix: 32 or 64.",
         .section = Section::Fabric,
         .kind = ValueKind::Count,
         .allowed = {1, 4096},
         .slider = {2, 128},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::nicsPerLeaf)},
        {.key = "fabric.spines",
         .inCodes = {41, "auto"},
         .label = "Spines",
         .help = "Spines, in each pod if there are pods. Fewer spines than a leaf has uplinks gives parallel "
                 "cables. Usually 16 to 64.",
         .section = Section::Fabric,
         .kind = ValueKind::Count,
         .allowed = {1, 16384},
         .automatic = "one for each uplink of a leaf",
         .access = member(&FabricSpec::spines),
         .inactive = needsTraffic},
        {.key = "fabric.tiers",
         .inCodes = {42, "auto"},
         .label = "Tiers",
         .help = "Tiers of switches in a fabric with rails: 2 or 3.",
         .section = Section::Fabric,
         .kind = ValueKind::Count,
         .allowed = {2, 3},
         .automatic = "3 if leaves per pod is set or a spine would outgrow the radix, else 2",
         .access = member(&FabricSpec::tiers),
         .inactive = needsRails},
        {.key = "fabric.leaves_per_pod",
         .inCodes = {43, "auto"},
         .label = "Leaves per pod",
         .help = "Leaves that share a set of spines under the cores, usually half the radix.",
         .section = Section::Fabric,
         .kind = ValueKind::Count,
         .allowed = {1, 4096},
         .automatic = "half the radix, or half the leaves if that is fewer",
         .access = member(&FabricSpec::leavesPerPod),
         .inactive = needsPods},
        {.key = "fabric.core_oversubscription",
         .inCodes = {44, "1"},
         .label = "Core oversubscription",
         .help = "A spine's links down over its links up. Meta's 24K cluster has 7:1, Alibaba's HPN 15:1.",
         .section = Section::Fabric,
         .unit = ":1",
         .allowed = {0.25, 1024},
         .slider = {1, 16},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::coreOversubscription),
         .inactive = needsPods},
        {.key = "fabric.switch_radix",
         .inCodes = {45, "64"},
         .label = "Switch radix",
         .help =
             "Ports on a switch: 64 × 400G on Tomahawk 4, 128 on Tomahawk 5. A design that needs more still "
             "runs, with a warning.",
         .section = Section::Fabric,
         .kind = ValueKind::Count,
         .allowed = {2, 65536},
         .slider = {16, 512},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::switchRadix)},
        {.key = "fabric.buffer_bytes",
         .inCodes = {46, "122 MB"},
         .label = "Switch buffer",
         .help = "Packet memory that a switch's ports share. A Tomahawk 5 under SONiC has 122 MB.",
         .section = Section::Fabric,
         .kind = ValueKind::Size,
         .allowed = {4096, 0x1p40},
         .slider = {0x1p20, 0x1p30},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::buffer),
         .inactive = needsQueues},
        {.key = "fabric.link_gbps",
         .inCodes = {47, "400 Gb/s"},
         .label = "Link speed",
         .help = "The rate of every cable in each direction, usually 200, 400 or 800 Gb/s.",
         .section = Section::Fabric,
         .unit = "Gb/s",
         .allowed = {0.01, 1e6},
         .slider = {25, 1600},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::linkRate),
         .inactive = needsTraffic},
        {.key = "fabric.link_latency_us",
         .inCodes = {48, "0.25 µs"},
         .label = "Link latency",
         .help = "Time on one cable. Light takes 5 ns a metre, so 50 m is 0.25 µs.",
         .section = Section::Fabric,
         .unit = "µs",
         .allowed = {0, 1e6},
         .slider = {0.01, 100},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::linkLatency),
         .inactive = needsTraffic},
        {.key = "fabric.switch_latency_us",
         .inCodes = {49, "0.6 µs"},
         .label = "Switch latency",
         .help = "Time through one switch, on top of storing and forwarding the packet. Usually under 1 µs.",
         .section = Section::Fabric,
         .unit = "µs",
         .allowed = {0, 1e6},
         .slider = {0.01, 100},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::switchLatency),
         .inactive = needsTraffic},
        {.key = "fabric.scale_up_gbps",
         .inCodes = {50, "3600 Gb/s"},
         .label = "NVLink speed",
         .help =
             "Per GPU and direction, without loss or headers: 2,400 Gb/s on A100, 3,600 on H100, 7,200 on "
             "GB200.",
         .section = Section::Fabric,
         .unit = "Gb/s",
         .allowed = {0.01, 1e9},
         .slider = {100, 20000},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::scaleUpRate),
         .inactive = needsScaleUp},
        {.key = "fabric.scale_up_latency_us",
         .inCodes = {51, "0.6 µs"},
         .label = "NVLink latency",
         .help = "One hop between GPUs. NCCL's tuner assumes 0.6 to 3.4 µs, by protocol.",
         .section = Section::Fabric,
         .unit = "µs",
         .allowed = {0, 1e6},
         .slider = {0.01, 100},
         .scale = Scale::Logarithmic,
         .access = member(&FabricSpec::scaleUpLatency),
         .inactive = needsScaleUp},
    };
}

} // namespace stallscope
