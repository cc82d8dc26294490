#include "tests/validation/trials.h"

#include "core/base/random.h"
#include "core/base/text.h"
#include "tests/validation/families.h"

namespace stallscope::test {
namespace {

/// Small enough for seconds on the packet engine. No compute hides the network, and no queue outlasts the
/// timer.
constexpr auto common =
    "runs=6; fabric.gpus=64; fabric.gpus_per_node=1; fabric.nics_per_leaf=8; loss.rate=0;"
    "fabric.parallel_cables=off; transport.timeout_us=20000; jobs.0.steps=1; jobs.0.compute_ms=0;";

Options fabrics() {
    return {{"leaf-spine", ""},
            {"leaf-spine 2:1", "fabric.oversubscription=2;"},
            {"leaf-spine 4:1 at 100G", "fabric.oversubscription=4; fabric.link_gbps=100;"},
            {"leaf-spine, parallel cables", "fabric.spines=2;"},
            {"two planes at 200G", "fabric.planes=2; fabric.link_gbps=200;"},
            {"fat-tree", "fabric.topology=fat-tree; fabric.nics_per_leaf=4; fabric.leaves_per_pod=4;"},
            {"fat-tree 2:1 at 800G", "fabric.topology=fat-tree; fabric.leaves_per_pod=2; "
                                     "fabric.core_oversubscription=2; fabric.link_gbps=800;"}};
}

Options hashing() {
    return {
        {"ECMP", ""}, {"ECMP", ""}, {"ECMP × 4", "routing.qps=4;"}, {"flowlet", "routing.scheme=flowlet;"}};
}

Options spreading() {
    return {{"spray", "routing.scheme=spray;"},
            {"adaptive", "routing.scheme=adaptive;"},
            {"scheduled", "routing.scheme=scheduled;"}};
}

Options transports() {
    return {{"go-back-N, PFC, DCQCN", ""},
            {"go-back-N, PFC", "transport.congestion_control=none;"},
            {"go-back-N, PFC, window", "transport.congestion_control=window;"},
            {"selective repeat, DCQCN", "transport.protocol=selective-repeat; transport.pfc=off;"},
            {"trimming, window",
             "transport.protocol=trimming; transport.pfc=off; transport.congestion_control=window;"},
            {"TCP", "transport.protocol=tcp; transport.pfc=off; transport.congestion_control=none; "
                    "transport.min_rto_ms=0;"}};
}

Options routedTransports() {
    return {{"ECMP, go-back-N, PFC, DCQCN", ""},
            {"ECMP × 4, go-back-N, PFC", "routing.qps=4; transport.congestion_control=none;"},
            {"adaptive, selective repeat, PFC, DCQCN",
             "routing.scheme=adaptive; transport.protocol=selective-repeat;"},
            {"spray, trimming, window", "routing.scheme=spray; transport.protocol=trimming; "
                                        "transport.pfc=off; transport.congestion_control=window;"}};
}

Options patterns() {
    return {
        collective("shift", "shift", "4 MiB", "distance=16"),
        collective("shift", "shift", "32 MiB", "distance=24"),
        collective("all-to-all", "all-to-all", "16 MiB"),
        collective("halving-doubling", "all-reduce", "16 MiB", "algorithm=halving-doubling"),
        {"scattered ring 16 MiB",
         "jobs.0.collectives.0.bytes=16 MiB; jobs.0.placement=random; jobs.0.collectives.0.algorithm=ring;"},
        {"scattered tree 8 MiB",
         "jobs.0.collectives.0.bytes=8 MiB; jobs.0.placement=random; jobs.0.collectives.0.algorithm=tree;"}};
}

Family lossFamily() {
    return {
        "loss",
        "runs=16; jobs.0.steps=6; fabric.gpus=16; fabric.nics_per_leaf=4; routing.qps=1; "
        "transport.timeout_us=200;",
        {{{"1% of operations", "loss.rate=1%;"},
          {"0.1% of operations", "loss.rate=0.1%;"},
          {"1e-4 of packets", "loss.rate=1e-4; loss.per=packet;"},
          {"0.1% of packets", "loss.rate=0.1%; loss.per=packet;"},
          {"1% of packets", "loss.rate=1%; loss.per=packet;"},
          {"BER 1e-8", "loss.rate=1e-8; loss.per=bit;"},
          {"BER 1e-3 before FEC", "loss.rate=1e-3; loss.per=bit-before-fec;"}},
         {{"ECMP, go-back-N", ""},
          {"ECMP × 4, go-back-N", "routing.qps=4;"},
          {"spray, selective repeat", "routing.scheme=spray; transport.protocol=selective-repeat;"},
          {"adaptive, trimming", "routing.scheme=adaptive; transport.protocol=trimming; transport.pfc=off;"},
          {"ECMP, TCP", "transport.protocol=tcp; transport.min_rto_ms=1; transport.pfc=off; "
                        "transport.congestion_control=none;"}},
         {collective("ring", "all-reduce", "8 MiB", "algorithm=ring"), collective("shift", "shift", "8 MiB"),
          collective("all-to-all", "all-to-all", "4 MiB"),
          collective("tree", "all-reduce", "4 MiB", "algorithm=tree")}}};
}

Family faultFamily() {
    const auto fault = [](const std::string& label, const std::string& kind, const std::string& more) {
        return Option{label, "faults.0.kind=" + kind + "; faults.0." + more + ";"};
    };
    return {
        "faults",
        "fabric.gpus=32; jobs.0.steps=2; jobs.0.compute_ms=0.2;",
        {{fault("slow GPU", "slow-gpu", "factor=2"), fault("slow NIC", "slow-nic", "capacity=0.5"),
          fault("host delay", "host-delay", "delay_us=20"),
          fault("late process", "late-process", "chance=0.5; faults.0.pause_ms=0.5; runs=24"),
          fault("degraded link", "degraded-link", "at=leaf1-spine2; faults.0.capacity=0.25"),
          fault("degraded spine", "degraded-link", "at=spine0; faults.0.capacity=0.5"),
          fault("lossy link", "lossy-link", "at=gpu3; faults.0.loss=0.2%; transport.timeout_us=500; runs=24"),
          fault("4 links down", "link-down", "count=4"), fault("switch down", "switch-down", "at=spine1")},
         routedTransports(),
         {collective("ring", "all-reduce", "16 MiB", "algorithm=ring"),
          collective("shift", "shift", "16 MiB", "distance=8"),
          collective("all-to-all", "all-to-all", "16 MiB")}}};
}

Family tenantFamily() {
    return {"tenants",
            "fabric.oversubscription=2; jobs.0.steps=3; jobs.0.compute_ms=0.2; jobs.0.placement=strided;"
            "jobs.1.steps=4; jobs.1.compute_ms=0.1; jobs.1.placement=strided;",
            {{{"equal", ""},
              {"equal", ""},
              {"higher priority", "jobs.0.priority=1;"},
              {"lower priority", "jobs.1.priority=1;"},
              {"weight 3", "jobs.0.weight=3;"}},
             routedTransports(),
             {collective("ring", "all-reduce", "8 MiB", "algorithm=ring"),
              collective("all-to-all", "all-to-all", "8 MiB"),
              collective("shift", "shift", "8 MiB", "distance=3")},
             {collective("beside all-to-all", "all-to-all", "8 MiB", "", 1),
              collective("beside shift", "shift", "8 MiB", "distance=5", 1)}}};
}

Family serverFamily() {
    return {
        "8-GPU servers",
        "fabric.gpus_per_node=8; runs=4;",
        {{{"leaf-spine", "fabric.nics_per_leaf=16;"},
          {"leaf-spine 2:1", "fabric.nics_per_leaf=16; fabric.oversubscription=2;"},
          {"rail-optimized", "fabric.topology=rail-optimized; fabric.nics_per_leaf=4;"},
          {"rail-only", "fabric.topology=rail-only;"},
          {"4 NICs a node", "fabric.nics_per_node=4;"}},
         routedTransports(),
         {collective("ring", "all-reduce", "256 MiB", "algorithm=ring"),
          collective("NVLS tree", "all-reduce", "256 MiB", "algorithm=nvls"),
          collective("tree", "all-reduce", "128 MiB", "algorithm=tree"),
          collective("hierarchical", "all-reduce", "256 MiB", "algorithm=hierarchical"),
          collective("all-to-all", "all-to-all", "32 MiB"),
          collective("broadcast", "broadcast", "256 MiB"),
          {"small transformer",
           "jobs.0.workload=model; jobs.0.model.layers=4; jobs.0.model.hidden=1024; jobs.0.model.ffn=4096;"
           "jobs.0.model.vocabulary=8192; jobs.0.model.sequence=2048; jobs.0.model.tensor_parallel=2; "
           "jobs.0.model.pipeline_parallel=2; jobs.0.model.microbatches=4;"}}}};
}

Family overflowFamily() {
    return {"overflow",
            "runs=12; fabric.oversubscription=2; transport.pfc=off; transport.timeout_us=1000;",
            {{{"2 MB buffer", "fabric.buffer_bytes=2 MB;"},
              {"8 MB buffer", "fabric.buffer_bytes=8 MB;"},
              {"32 MB buffer", "fabric.buffer_bytes=32 MB;"}},
             {{"go-back-N, DCQCN", ""},
              {"go-back-N, window", "transport.congestion_control=window;"},
              {"selective repeat", "transport.protocol=selective-repeat; transport.congestion_control=none;"},
              transports()[3],
              transports()[4],
              transports()[5]},
             crowding()}};
}

Family thresholdFamily() {
    return {"thresholds",
            "fabric.oversubscription=2;",
            {{{"ECN at 20 kB", "transport.ecn_bytes=20 kB;"},
              {"ECN at 100 kB", "transport.ecn_bytes=100 kB;"},
              {"ECN at 10 MB", "transport.ecn_bytes=10 MB;"},
              {"CNP every 4 µs", "transport.cnp_interval_us=4;"},
              {"XOFF at 30 kB", "transport.pfc_xoff_bytes=30 kB;"},
              {"XOFF at 1 MB", "transport.pfc_xoff_bytes=1 MB;"},
              {"XOFF at 200 kB, headroom 20 kB",
               "transport.pfc_xoff_bytes=200 kB; transport.pfc_headroom_bytes=20 kB; "
               "transport.timeout_us=1000; runs=12;"}},
             {{"1 step", ""}, {"6 steps", "runs=2; jobs.0.steps=6; jobs.0.compute_ms=2;"}},
             crowding()}};
}

Family timerFamily() {
    return {"timers",
            "fabric.oversubscription=2;",
            {{{"timeout 16 µs", "transport.timeout_us=16;"},
              {"timeout 130 µs", "transport.timeout_us=130;"},
              {"timeout 1 ms", "transport.timeout_us=1000;"},
              {"50 µs links, timeout 260 µs", "transport.timeout_us=260; fabric.link_latency_us=50;"},
              {"50 µs links, timeout 4 ms", "transport.timeout_us=4000; fabric.link_latency_us=50;"},
              {"1 ms links, timeout 500 µs", "transport.timeout_us=500; fabric.link_latency_us=1000;"}},
             {transports()[0], transports()[1], transports()[3]},
             crowding()}};
}

/// `settings` are keys of the first job's model, separated by spaces.
Option modelOption(const std::string& label, std::string_view settings) {
    Option option{label};
    for (const std::string_view setting : split(settings, ' ')) {
        option.settings += "jobs.0.model." + std::string(setting) + ";";
    }
    return option;
}

/// A small transformer on slow links, so that its traffic takes about as long as its compute.
Family modelFamily() {
    const std::string experts = " experts=8 experts_per_token=2 ffn=1024 expert_parallel=8";
    return {"models",
            "runs=4; fabric.gpus=32; fabric.gpus_per_node=4; fabric.link_gbps=100; jobs.0.workload=model; "
            "transport.timeout_us=2000;" +
                modelOption("", "layers=8 hidden=1024 ffn=4096 heads=8 vocabulary=4096 sequence=2048 "
                                "microbatches=8 sharding=zero1")
                    .settings,
            {{modelOption("1F1B, TP 2", "pipeline_parallel=4 tensor_parallel=2"),
              modelOption("interleaved, TP 4", "pipeline_parallel=4 pipeline_chunks=2 tensor_parallel=4"),
              modelOption("GPipe, CP 8", "pipeline_parallel=2 schedule=gpipe context_parallel=8"),
              modelOption("FSDP", "sharding=fsdp microbatches=1"),
              modelOption("DP, TP 8", "sharding=dp tensor_parallel=8 microbatches=2"),
              modelOption("1F1B, EP 8", "pipeline_parallel=2 microbatches=4" + experts),
              modelOption("DualPipe, EP 8", "pipeline_parallel=4 schedule=dualpipe" + experts)},
             {{"", ""},
              {"", ""},
              modelOption("no overlap", "overlap=off"),
              modelOption("DP last", "rank_order=tp-cp-ep-pp-dp")},
             {{"ECMP", ""},
              {"adaptive", "routing.scheme=adaptive;"},
              {"adaptive at 2:1", "routing.scheme=adaptive; fabric.oversubscription=2;"}},
             {{"", ""},
              {"0.1% of operations lost", "loss.rate=0.1%;"},
              {"a slow GPU", "faults.0.kind=slow-gpu;"}}}};
}

std::vector<Family> families() {
    const Options buffers{{"", ""}, {"16 MB buffer", "fabric.buffer_bytes=16 MB;"}};
    Options incasting = transports();
    incasting.push_back({"go-back-N, DCQCN", "transport.pfc=off;"});
    const Options pausing{
        {"PFC, DCQCN", ""},
        {"PFC", "transport.congestion_control=none;"},
        {"PFC at 200 kB", "transport.congestion_control=none; transport.pfc_xoff_bytes=200 kB;"},
        {"PFC, window", "transport.congestion_control=window;"}};
    std::vector<Family> all{
        {"collisions", "", {fabrics(), hashing(), transports(), patterns()}},
        {"spreading",
         "",
         {fabrics(),
          spreading(),
          {{"selective repeat, PFC, DCQCN", "transport.protocol=selective-repeat;"},
           transports()[3],
           transports()[4],
           {"go-back-N, PFC, DCQCN", "transport.protocol=go-back-n; transport.timeout_us=1000;"}},
          patterns()}},
        lossFamily(),
        {"incast",
         "transport.timeout_us=4000;",
         {{{"7 to 1", "jobs.0.collectives.0.group_size=8; jobs.0.collectives.0.group_stride=8;"},
           {"15 to 1", "jobs.0.gpus=16;"},
           {"63 to 1", ""}},
          incasting,
          buffers,
          {collective("each", "incast", "1 MiB"), collective("each", "incast", "16 MiB")}}},
        {"victim flows",
         "runs=24; jobs.0.gpu_ids=14-15, 22-23; jobs.0.steps=2; jobs.0.collectives.0.distance=2; "
         "jobs.1.compute_ms=0; jobs.1.steps=1;"
         "jobs.1.collectives.0.kind=incast; jobs.1.collectives.0.bytes=16 MiB;",
         {{{"12 to 1 on another leaf", "jobs.1.gpu_ids=0, 8-13, 16-21;"},
           {"12 to 1 on their leaf", "jobs.1.gpu_ids=8, 0-5, 16-21;"}},
          {{"ECMP", ""},
           {"one spine at 4:1", "fabric.oversubscription=4; fabric.spines=1;"},
           {"ECMP × 4", "routing.qps=4;"}},
          pausing,
          buffers,
          {collective("shift", "shift", "4 MiB"), collective("shift", "shift", "32 MiB")}}},
        faultFamily(),
        tenantFamily(),
        serverFamily(),
        overflowFamily(),
        thresholdFamily(),
        timerFamily(),
        modelFamily()};
    std::ranges::move(resilienceFamilies(), std::back_inserter(all));
    return all;
}

} // namespace

std::vector<Trial> drawTrials(TrialSet set, int each) {
    std::vector<Trial> trials;
    for (const Family& family : families()) {
        for (int index = 0; index < each; ++index) {
            RandomStream random(RandomKey(static_cast<std::uint64_t>(set)) / (trials.size() / each) / index);
            Trial trial{family.name, "",
                        common + family.settings + "seed=" + std::to_string(random.below(1000)) + ";"};
            for (const Options& options : family.lists) {
                const Option& option = options[random.below(static_cast<std::uint32_t>(options.size()))];
                trial.description +=
                    (trial.description.empty() || option.label.empty() ? "" : ", ") + option.label;
                trial.settings += option.settings;
            }
            trials.push_back(std::move(trial));
        }
    }
    return trials;
}

} // namespace stallscope::test
