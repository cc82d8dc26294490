#include "tests/support/checks.h"

#include "core/base/format.h"
#include "core/cost/bill.h"
#include "core/study/analysis/lost_costs.h"
#include "tests/support/scenarios.h"

#include <map>
#include <set>

namespace stallscope::test {
namespace {

using Figure = double (*)(const Result&);

double stepOf(const Result& result) {
    return result.jobs[0].stepTime.mean();
}

double failuresOf(const Result& result) {
    return result.jobs[0].failedRuns.value;
}

double stallsOf(const Result& result) {
    return result.jobs[0].stall.formula.value;
}

double moneyLostOf(const Result& result) {
    return priceTimeLost(result, 0).total.money;
}

double packetDropsOf(const Result& result) {
    return packetsOf(result.scenario).packets.value_or(PacketCounts{}).dropped;
}

double packetStepOf(const Result& result) {
    return packetsOf(result.scenario).stepTime.mean();
}

/// In `setting`, the figure is lower with the key at `better` than at `worse`.
struct Effect {
    std::string key;
    std::string better;
    std::string worse;
    std::string setting;
    Figure figure = stepOf;
};

std::vector<Effect> fabricEffects() {
    const std::string allToAll = "jobs.0.collectives.0.kind=all-to-all;";
    const std::string small = "jobs.0.collectives.0.bytes=1 KiB;";
    const std::string chosen = "library.algorithm=auto; transport.operation_bytes=256 KiB;";
    const std::string pods = allToAll + "fabric.topology=fat-tree; fabric.core_oversubscription=4;";
    const std::string rails =
        "fabric.gpus_per_node=8; fabric.topology=rail-optimized; fabric.nics_per_leaf=8;";
    return {
        {"fabric.gpus", "4", "64", ""},
        {"fabric.topology", "rail-optimized", "leaf-spine", "fabric.gpus_per_node=8; routing.scheme=ecmp"},
        {"fabric.oversubscription", "1", "4", allToAll},
        {"fabric.gpus_per_node", "8", "1", ""},
        {"fabric.nics_per_node", "8", "2", rails},
        {"fabric.scale_up_domain", "64", "8", allToAll + rails},
        {"fabric.pxn", "on", "off", allToAll + rails + "fabric.oversubscription=4"},
        {"fabric.planes", "2", "1", ""},
        {"fabric.nics_per_leaf", "64", "8", allToAll + "fabric.oversubscription=4"},
        {"fabric.spines", "8", "2", allToAll + "faults.0.kind=switch-down; faults.0.at=spine0"},
        {"fabric.tiers", "2", "3", allToAll + rails + "fabric.gpus=256; fabric.core_oversubscription=8"},
        {"fabric.leaves_per_pod", "8", "4", pods},
        {"fabric.core_oversubscription", "1", "4", pods},
        {"fabric.switch_radix", "64", "4", pods + "fabric.core_oversubscription=2"},
        {"fabric.gpu_type", "b300", "a100", ""},
        {"fabric.cores", "32", "16",
         pods + "fabric.core_oversubscription=1; faults.0.kind=switch-down; faults.0.at=core0"},
        {"fabric.parallel_cables", "off", "on",
         allToAll + "fabric.gpus=128; faults.0.kind=switch-down; faults.0.at=spine0"},
        {"fabric.in_network_reduction", "on", "off", chosen},
        {"fabric.scale_up_efficiency", "1", "0.5", rails},
        {"library.algorithm", "tree", "ring", small + "fabric.link_latency_us=1"},
        {"library.protocol", "ll", "simple", small},
        {"library.channels_per_nic", "8", "1", "routing.scheme=ecmp; jobs.0.placement=strided"},
        {"library.launch_us", "1", "10", small},
        {"library.nvls", "on", "off", chosen + "fabric.gpus_per_node=8; fabric.gpus=8"},
        {"fabric.sites", "1", "2", small},
        {"fabric.site_distance_km", "10", "20", small + "fabric.sites=2"},
        {"fabric.site_gbps", "3200", "1600", allToAll + "fabric.sites=2"},
        {"fabric.site_buffer_bytes", "auto", "1 MB",
         "runs=1; fabric.gpus=16; fabric.sites=2; fabric.site_gbps=800; transport.pfc=on; "
         "transport.timeout_us=1 s;"
         "transport.pfc_xoff_bytes=10 kB; jobs.0.collectives.0.kind=incast; jobs.0.collectives.0.bytes=2 MB",
         packetDropsOf},
        {"fabric.link_gbps", "800", "400", ""},
        {"fabric.link_latency_us", "1", "2", small},
        {"fabric.switch_latency_us", "1", "2", small},
        {"fabric.scale_up_gbps", "3600", "900", rails},
        {"fabric.scale_up_latency_us", "1", "2", small + rails},
    };
}

std::vector<Effect> transportEffects() {
    const std::string shift = "jobs.0.collectives.0.kind=shift; jobs.0.collectives.0.distance=8; "
                              "jobs.0.collectives.0.bytes=16 MiB;";
    const std::string hashed = shift + "routing.scheme=ecmp;";
    const std::string cells = shift + "routing.scheme=scheduled;";
    const std::string lossy = hashed + "loss.rate=1%; loss.per=packet; fabric.link_latency_us=1;";
    const std::string incast =
        "jobs.0.collectives.0.kind=incast; jobs.0.collectives.0.bytes=8 MiB; routing.scheme=ecmp;"
        "transport.protocol=go-back-n; fabric.link_latency_us=1; fabric.buffer_bytes=32 MB;"
        "transport.retries=1000;";
    // A victim flow that shares only an uplink with an incast.
    const std::string victimFlow =
        incast + "fabric.oversubscription=8; transport.pfc=on; jobs.0.gpu_ids=16,1; jobs.1.gpu_ids=8,0,9-15;"
                 "jobs.1.steps=1; jobs.1.compute_ms=0; jobs.1.collectives.0.kind=incast; "
                 "jobs.1.collectives.0.bytes=16 MiB;";
    const std::string dcqcn =
        victimFlow + "transport.congestion_control=dcqcn; transport.pfc_xoff_bytes=1 MB;";
    return {
        {"routing.scheme", "adaptive", "ecmp", shift},
        {"routing.qps", "16", "1", hashed},
        {"routing.hash", "udp-port", "addresses", hashed + "routing.qps=16"},
        {"routing.flowlet_gap_us", "1", "100",
         "routing.scheme=flowlet; transport.message_overhead_us=2; jobs.0.placement=random"},
        {"routing.path_skew_us", "0.01", "0.1", shift + "transport.protocol=go-back-n"},
        {"routing.cell_bytes", "1024", "64", cells},
        {"routing.cell_header_bytes", "8", "32", cells},
        {"routing.grant_latency_us", "1", "50", cells},
        {"transport.protocol", "selective-repeat", "go-back-n", lossy},
        {"transport.timeout_us", "100", "1e4", lossy},
        {"transport.min_rto_ms", "1", "200", lossy + "transport.protocol=tcp"},
        {"transport.retries", "7", "1", lossy, failuresOf},
        {"transport.operation_bytes", "16 MiB", "64 KiB", shift + "loss.rate=1e-5", stallsOf},
        {"transport.mtu_bytes", "4096", "1024", "transport.header_bytes=auto"},
        {"transport.ip", "ipv4", "ipv6", "transport.header_bytes=auto; transport.mtu_bytes=1024"},
        {"transport.header_bytes", "0", "400", ""},
        {"transport.message_overhead_us", "0", "20", ""},
        {"transport.efficiency_by_size", "1 MiB: 90%", "1 MiB: 50%", ""},
        {"transport.pfc", "on", "off", incast},
        {"fabric.buffer_bytes", "2 GB", "32 MB", incast},
        {"transport.pfc_xoff_bytes", "100 MB", "100 kB", victimFlow},
        {"transport.pfc_xon_bytes", "3 MB", "0", dcqcn + "transport.pfc_xoff_bytes=3 MB"},
        {"transport.pfc_headroom_bytes", "auto", "0",
         "runs=1; transport.pfc=on; transport.pfc_xoff_bytes=10 kB; jobs.0.collectives.0.kind=incast; "
         "jobs.0.collectives.0.bytes=100 kB",
         packetDropsOf},
        {"transport.congestion_control", "window", "none", incast},
        {"transport.ecn_bytes", "100 kB", "30 MB", dcqcn + "transport.cnp_interval_us=10"},
        {"transport.cnp_interval_us", "4", "100", dcqcn},
        {"transport.window_per", "nic", "queue-pair",
         "routing.scheme=spray; transport.congestion_control=none; transport.pfc=off; "
         "fabric.oversubscription=4;"
         "fabric.buffer_bytes=4 MB; jobs.0.collectives.0.kind=all-to-all; transport.timeout_us=67000"},
        {"transport.min_rate_gbps", "10", "0.01",
         incast + "runs=1; fabric.gpus=9; transport.pfc=on; transport.congestion_control=dcqcn; "
                  "transport.cnp_interval_us=4;"
                  "transport.timeout_us=1 s; jobs.0.collectives.0.bytes=4 MiB",
         packetStepOf},
        {"loss.rate", "0.1%", "10%", ""},
        {"loss.per", "operation", "packet", shift + "loss.rate=1e-6", stallsOf},
    };
}

std::vector<Effect> jobEffects() {
    const std::string own = "jobs.0.collectives.0.";
    const std::string tight = "fabric.oversubscription=8;";
    const std::string shared =
        tight + "jobs.0.steps=20; jobs.0.placement=strided; jobs.1.placement=strided; jobs.1.compute_ms=0;";
    const std::string serving = "jobs.0.workload=inference; jobs.0.steps=200; jobs.0.compute_ms=10;";
    const Figure jct = [](const Result& result) { return result.jobs[0].jct.mean(); };
    return {
        {"jobs.#.workload", "inference", "model", ""},
        {"jobs.#.gpus", "2", "64", ""},
        {"jobs.#.placement", "packed", "strided", tight},
        {"jobs.#.gpu_ids", "0-3", "0, 8, 1, 9", tight},
        {"jobs.#.sized_for_gpus", "2048", "64", "jobs.0.gpus=64"},
        {"jobs.#.steps", "10", "20", "", jct},
        {"jobs.#.compute_ms", "10", "20", ""},
        {"jobs.#.compute_jitter", "0", "0.1", "jobs.0.compute_ms=100"},
        {"jobs.#.overlap", "1", "0", "jobs.0.compute_ms=100"},
        {"jobs.#.priority", "1", "0", shared},
        {"jobs.#.weight", "4", "1", shared},
        {"jobs.#.inference.replica_gpus", "8", "1", serving},
        {"jobs.#.inference.requests_per_s", "10", "80", serving},
        {"jobs.#.inference.transfer_bytes", "1 MiB", "1 GiB", serving},
        {"jobs.#.collectives.#.kind", "all-gather", "all-reduce", ""},
        {"jobs.#.collectives.#.algorithm", "tree", "ring", own + "bytes=1 KiB; fabric.link_latency_us=1"},
        {"jobs.#.collectives.#.bytes", "1 GiB", "2 GiB", ""},
        {"jobs.#.collectives.#.distance", "1", "8", tight + own + "kind=shift"},
        {"jobs.#.collectives.#.group_size", "2", "64", ""},
        {"jobs.#.collectives.#.group_stride", "1", "8", tight + own + "group_size=8"},
    };
}

std::vector<Effect> modelEffects() {
    const std::string model = "jobs.0.workload=model; fabric.gpus_per_node=8; runs=1;";
    const std::string piped = model + "jobs.0.model.pipeline_parallel=8; jobs.0.model.microbatches=4;";
    const std::string slow = model + "fabric.link_gbps=10;";
    const std::string experts = slow + "jobs.0.model.experts=8;";
    const std::string routed =
        model + "jobs.0.model.experts=64; jobs.0.model.expert_parallel=64; jobs.0.model.experts_per_token=4;";
    const std::string mixed = experts + "jobs.0.model.dense_layers=16;";
    const std::string latent = model + "jobs.0.model.kv_rank=512;";
    const Figure idle = [](const Result& result) { return result.jobs[0].gpuIdleShare; };
    const Figure memory = [](const Result& result) {
        return result.jobs[0].training.value_or(TrainingResult{}).memory.total();
    };
    std::vector<Effect> effects{
        {"auto_split", "on", "off", piped},
        {"tensor_parallel", "8", "1", model},
        {"pipeline_parallel", "2", "8", piped, idle},
        {"pipeline_chunks", "4", "1", piped},
        {"expert_parallel", "8", "1", experts + "fabric.gpus=8; fabric.scale_up_gbps=100"},
        {"across_sites", "pipeline", "data",
         piped + "jobs.0.model.pipeline_parallel=2; fabric.sites=2; fabric.site_gbps=400"},
        {"sharding", "dp", "fsdp", slow + "jobs.0.model.microbatches=2"},
        {"overlap", "on", "off", model},
        {"microbatches", "32", "4", piped, idle},
        {"microbatch", "1", "2", model},
        {"sequence", "2048", "8192", model},
        {"tflops", "800", "400", model},
        {"layers", "16", "32", model},
        {"hidden", "2048", "4096", model},
        {"ffn", "8192", "16384", model},
        {"gated_ffn", "off", "on", model},
        // More heads make the keys and values of grouped queries narrower.
        {"heads", "32", "8", model},
        {"kv_heads", "8", "32", model},
        {"vocabulary", "32000", "256000", model},
        {"experts", "1", "8", slow},
        {"experts_per_token", "1", "4", model + "jobs.0.model.experts=4"},
        {"sequence_parallel", "on", "off", piped + "jobs.0.model.tensor_parallel=8", memory},
        {"context_parallel", "8", "1", model},
        {"schedule", "dualpipe", "1f1b", piped + "jobs.0.model.microbatches=16"},
        {"first_stage_layers", "4", "12", piped},
        {"last_stage_layers", "2", "12", piped},
        {"expert_tensor_parallel", "8", "1", experts + "jobs.0.model.sharding=dp", memory},
        {"rank_order", "tp-cp-ep-dp-pp", "tp-cp-ep-pp-dp",
         piped + "fabric.oversubscription=8; fabric.gpus_per_node=1"},
        {"expert_overlap", "on", "off", routed + "jobs.0.model.sharding=dp; jobs.0.model.microbatches=8"},
        {"global_batch", "1M", "2M", model},
        {"tokens", "1T", "2T", model,
         [](const Result& result) { return result.jobs[0].throughput().value_or(Throughput{}).daysToTrain; }},
        {"precision", "fp8", "bf16", model},
        {"gradient_precision", "bf16", "fp32", slow},
        {"dispatch_precision", "fp8", "bf16", routed},
        {"recompute", "none", "full", model},
        {"head_size", "64", "256", model},
        {"kv_rank", "128", "2048", model},
        {"query_rank", "128", "4096", latent},
        {"rotary_size", "0", "128", latent},
        {"value_size", "64", "256", latent},
        {"windowed_layers", "32", "0", model + "jobs.0.model.window=128"},
        {"window", "128", "4096", model + "jobs.0.model.windowed_layers=32"},
        {"tied_embeddings", "on", "off", model + "jobs.0.model.sharding=dp", memory},
        {"shared_experts", "0", "1", routed},
        {"dense_layers", "16", "0", experts},
        {"spread_dense_layers", "on", "off", mixed + "jobs.0.model.pipeline_parallel=8", memory},
        {"dense_ffn", "4096", "65536", mixed},
        {"nodes_per_token", "1", "8", routed},
        {"expert_imbalance", "1", "2", routed},
    };
    for (Effect& effect : effects) {
        effect.key = "jobs.#.model." + effect.key;
    }
    return effects;
}

std::vector<Effect> otherEffects() {
    const auto fault = [](const std::string& kind) {
        return "jobs.0.compute_ms=50; jobs.0.steps=100; faults.0.kind=" + kind + "; faults.0.at=gpu3;";
    };
    const std::string flapping =
        fault("flapping-optic") +
        "transport.timeout_us=0.5 s; transport.retries=100; faults.0.flaps_per_hour=1000;";
    const Figure error = [](const Result& result) { return result.jobs[0].meanJct.relativeError(); };
    return {
        {"gpu_hour_price", "1", "2",
         "routing.scheme=ecmp; fabric.oversubscription=8; jobs.0.collectives.0.kind=all-to-all", moneyLostOf},
        {"faults.#.kind", "host-delay", "slow-nic", fault("slow-gpu")},
        {"faults.#.at", "gpu63", "gpu3", fault("slow-gpu") + "jobs.0.gpus=8"},
        {"faults.#.count", "1", "32", fault("slow-gpu") + "jobs.0.gpus=8; faults.0.at=random"},
        {"faults.#.factor", "1.1", "2", fault("slow-gpu")},
        {"faults.#.capacity", "0.9", "0.5", fault("degraded-link")},
        {"faults.#.delay_us", "1", "100", fault("host-delay")},
        {"faults.#.pause_ms", "10", "1000", fault("late-process")},
        {"faults.#.chance", "1%", "10%", fault("late-process")},
        {"faults.#.loss", "1e-6", "10%", fault("lossy-link")},
        {"faults.#.flaps_per_hour", "1", "1000", flapping},
        {"faults.#.outage_ms", "500", "5000", flapping},
        {"faults.#.reroute_ms", "100", "2000", flapping + "faults.0.at=leaf0-spine0"},
        {"runs", "200", "10", "routing.scheme=ecmp; jobs.0.placement=random", error},
    };
}

std::vector<Effect> recoveryEffects() {
    const std::string shift = "jobs.0.collectives.0.kind=shift; jobs.0.collectives.0.distance=8; "
                              "jobs.0.collectives.0.bytes=16 MiB;";
    const std::string flapping = shift +
                                 "jobs.0.steps=10000; transport.retries=1000; transport.timeout_us=1e4; "
                                 "faults.0.kind=flapping-optic; faults.0.flaps_per_hour=3600;";
    const std::string uplink = flapping + "faults.0.at=leaf0-spine0; faults.0.reroute_ms=500;";
    const std::string plane = flapping + "fabric.planes=2; faults.0.at=gpu0-leaf0; faults.0.outage_ms=300;";
    const std::string backedOff = "loss.rate=20%; transport.backoff=on; transport.retries=1000;";
    const std::string noisy = shift + "loss.per=bit-before-fec; loss.rate=1e-5; loss.burst=0.5;";
    const std::string lossy = shift + "faults.0.kind=lossy-link; faults.0.at=gpu3; faults.0.loss=1e-9;";
    return {
        {"transport.backoff", "on", "off", flapping + "faults.0.at=gpu0; transport.retries=7", failuresOf},
        {"transport.max_timeout_us", "1000", "1e5", backedOff},
        {"transport.link_retry", "on", "off",
         shift + "loss.per=bit; loss.rate=1e-8; fabric.link_latency_us=1"},
        {"transport.retire_paths", "on", "off", uplink},
        {"transport.probe_ms", "1", "5000", uplink + "transport.retire_paths=on"},
        {"transport.plane_failover", "on", "off", plane},
        {"transport.failover_ms", "1", "200", plane},
        {"transport.credits", "on", "off",
         "jobs.0.collectives.0.kind=incast; jobs.0.collectives.0.bytes=8 MiB; routing.scheme=ecmp; "
         "transport.protocol=go-back-n; fabric.link_latency_us=1; fabric.buffer_bytes=32 MB; "
         "transport.retries=1000"},
        {"transport.credit_bytes", "1 MB", "50 kB", shift + "transport.credits=on; fabric.link_latency_us=1"},
        {"loss.fec_interleave", "4", "1", noisy, stallsOf},
        {"loss.burst", "0", "0.5", noisy, stallsOf},
        {"faults.#.loss_per", "packet", "bit", lossy, stallsOf},
        {"faults.#.fec_histogram", "1e12 1e8 1e4", "1e12 1e11 1e10",
         lossy + "faults.0.loss_per=fec-histogram", stallsOf},
    };
}

std::vector<Effect> reliabilityEffects() {
    std::vector<Effect> effects{
        {"enabled", "off", "on"},
        {"gpu_failures_per_year", "1", "30"},
        {"link_failures_per_year", "0", "30"},
        {"link_flaps_per_year", "0", "30"},
        {"switch_failures_per_year", "0", "300"},
        {"flap_s", "0.001", "3", "reliability.link_flaps_per_year=30"},
        {"repair_s", "1 h", "24 h", "reliability.spare_nodes=0"},
        {"spare_nodes", "20", "0"},
        {"checkpoint_interval_s", "10 min", "10 h"},
        {"checkpoint_s", "1", "100"},
        {"restart_s", "1 min", "20 min"},
    };
    for (Effect& effect : effects) {
        effect.key = "reliability." + effect.key;
        effect.setting =
            "reliability.enabled=on; reliability.gpu_failures_per_year=20; jobs.0.compute_ms=1000; "
            "jobs.0.steps=1e6;" +
            effect.setting;
        effect.figure = [](const Result& result) { return result.jobs[0].jct.mean(); };
    }
    return effects;
}

/// A fabric whose bill has that part.
std::string settingWith(Part part) {
    const std::string gbps = formatExact(entryOf(part).rate.gbps);
    const std::string spectrum = "routing.scheme=adaptive; transport.failover_ms=3; transport.protocol=auto; "
                                 "transport.pfc=on; transport.congestion_control=dcqcn;";
    const std::string infiniband = "routing.scheme=adaptive; transport.credits=on; transport.link_retry=on;";
    const std::map<Part, std::string> settings{{Part::Tomahawk4, ""},
                                               {Part::Tomahawk5, "fabric.switch_radix=128"},
                                               {Part::Tomahawk6, "fabric.switch_radix=256"},
                                               {Part::Spectrum4, spectrum},
                                               {Part::Quantum2, infiniband},
                                               {Part::QuantumX800, infiniband + "fabric.link_gbps=800"},
                                               {Part::Coherent400, "fabric.sites=2"},
                                               {Part::Copper, ""},
                                               {Part::CopperSplitter, "fabric.switch_radix=128"},
                                               {Part::Fibre, "fabric.link_latency_us=1"}};
    return settings.contains(part) ? settings.at(part) : "fabric.link_gbps=" + gbps;
}

std::vector<Effect> priceEffects() {
    const Figure yearly = [](const Result& result) { return billOf(result.scenario).perYear.value; };
    std::vector<Effect> effects{{"prices.years", "6", "3", "", yearly},
                                {"prices.kwh", "0.1", "1", "", yearly},
                                {"prices.copper_reach_m", "2", "0", "", yearly},
                                {"prices.gpus_per_rack", "32", "1", "", yearly}};
    for (std::size_t index = 0; index < partCount; ++index) {
        const auto part = static_cast<Part>(index);
        effects.push_back({priceSettingOf(part).path(), "1", "1e6", settingWith(part), yearly});
        if (const std::optional<Setting> power = powerSettingOf(part)) {
            effects.push_back({power->path(), "1", "1e5", settingWith(part), yearly});
        }
    }
    return effects;
}

std::vector<Effect> allEffects() {
    std::vector<Effect> effects;
    for (const auto part : {fabricEffects, transportEffects, jobEffects, modelEffects, otherEffects,
                            recoveryEffects, reliabilityEffects, priceEffects}) {
        std::ranges::move(part(), std::back_inserter(effects));
    }
    return effects;
}

} // namespace

class ControlsTest : public QObject {
    Q_OBJECT

private slots:
    static void everyControlHasAnEffectListed() {
        // Names move nothing, and StudyTest shows that the seed does.
        std::set<std::string> listed{"name", "description", "jobs.#.name", "seed"};
        for (const Effect& effect : allEffects()) {
            listed.insert(effect.key);
        }
        for (const Parameter& parameter : parameters()) {
            QVERIFY2(listed.contains(std::string(parameter.key)), parameter.key.data());
        }
    }

    static void movesTheResultAsPhysicsSays_data() {
        QTest::addColumn<int>("index");
        int index = 0;
        for (const Effect& effect : allEffects()) {
            QTest::newRow(effect.key.c_str()) << index++;
        }
    }

    static void movesTheResultAsPhysicsSays() {
        QFETCH(int, index);
        const Effect effect = allEffects().at(index);
        const Setting setting = findSetting(effect.key);
        const auto figureAt = [&](const std::string& value) {
            const Scenario scenario = bareScenario(
                {"fabric.gpus=64; fabric.nics_per_leaf=8", effect.setting, setting.path() + "=" + value});
            // The window must not hide or disable a control where it works.
            const bool isOffered = setting.appliesTo(scenario) && setting.whyInactive(scenario).empty();
            return isOffered ? effect.figure(*runStudy(scenario)) : std::nan("");
        };
        const double better = figureAt(effect.better);
        const double worse = figureAt(effect.worse);
        QVERIFY2(worse > 1.01 * better, QByteArray::number(better) + " against " + QByteArray::number(worse));
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::ControlsTest)
#include "controls_test.moc"
