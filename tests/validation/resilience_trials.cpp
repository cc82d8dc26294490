#include "tests/validation/families.h"

namespace stallscope::test {
namespace {

/// Random events need many steps, so the cluster is small.
const std::string manySteps =
    "runs=16; jobs.0.steps=6; fabric.gpus=16; fabric.nics_per_leaf=4; transport.timeout_us=200;";

const std::string trimmingWithNscc =
    "transport.protocol=trimming; transport.pfc=off; transport.congestion_control=nscc;";

Options stacks() {
    return {{"ECMP, go-back-N", ""},
            {"adaptive, selective repeat", "routing.scheme=adaptive;"},
            {"spray, trimming, NSCC", "routing.scheme=spray;" + trimmingWithNscc}};
}

Options smallPatterns() {
    return {collective("ring", "all-reduce", "8 MiB", "algorithm=ring"),
            collective("shift", "shift", "8 MiB", "distance=4"),
            collective("all-to-all", "all-to-all", "4 MiB")};
}

/// A flap every 5 ms, on a cluster so small and slow that a run has several.
Option flapping(const std::string& place, const std::string& outage, const std::string& more = "") {
    return {place + " flaps for " + outage + " ms",
            "fabric.gpus=8; jobs.0.steps=30; fabric.link_gbps=100; faults.0.kind=flapping-optic; "
            "faults.0.flaps_per_hour=720000; faults.0.at=" +
                place + "; faults.0.outage_ms=" + outage + ";" + more};
}

Family backOffFamily() {
    return {"back-off",
            manySteps + "transport.timeout_us=100;",
            {{{"3% of operations", "loss.rate=3%;"},
              {"10% of operations", "loss.rate=10%;"},
              {"3% of packets", "loss.rate=3%; loss.per=packet;"},
              flapping("gpu3", "0.5"),
              flapping("gpu3", "1.2")},
             {{"up to 400 µs", "transport.max_timeout_us=400;"}, {"up to 4.3 s", ""}},
             stacks(),
             smallPatterns()}};
}

Family linkRetryFamily() {
    const std::string lossy = "faults.0.kind=lossy-link; faults.0.";
    return {"link retry",
            manySteps + "runs=8; jobs.0.steps=3; transport.link_retry=on;",
            {{{"BER 1e-7", "loss.rate=1e-7; loss.per=bit;"},
              {"BER 1e-6", "loss.rate=1e-6; loss.per=bit;"},
              {"2% of packets", "loss.rate=2%; loss.per=packet;"},
              {"5% at a NIC", lossy + "at=gpu3; faults.0.loss=5%;"},
              {"10% at an uplink", lossy + "at=leaf1-spine2; faults.0.loss=10%;"},
              flapping("gpu3", "0.5", "runs=16;")},
             {{"", ""}, {"1 µs links", "fabric.link_latency_us=1;"}},
             stacks(),
             smallPatterns()}};
}

Family creditFamily() {
    return {"credits",
            "fabric.oversubscription=2; transport.pfc=off; transport.credits=on;",
            {{{"", ""},
              {"200 kB of credit", "transport.credit_bytes=200 kB;"},
              {"200 kB of credit, 5 µs links", "transport.credit_bytes=200 kB; fabric.link_latency_us=5;"}},
             {{"ECMP", "transport.congestion_control=none;"},
              {"ECMP, DCQCN", ""},
              {"adaptive", "routing.scheme=adaptive; transport.congestion_control=none;"}},
             crowding()}};
}

Family retirementFamily() {
    return {
        "path retirement",
        manySteps + "transport.retire_paths=on;",
        {{flapping("leaf1-spine2", "1"), flapping("leaf1-spine2", "3"), flapping("spine1", "1")},
         {{"probes every 100 µs", "transport.probe_ms=0.1;"}, {"probes every 1 ms", "transport.probe_ms=1;"}},
         {{"ECMP, go-back-N", ""},
          {"ECMP × 4, go-back-N", "routing.qps=4;"},
          {"spray, selective repeat", "routing.scheme=spray;"},
          stacks()[2]},
         smallPatterns()}};
}

Family failoverFamily() {
    return {"plane failover",
            manySteps,
            {{flapping("gpu3-leaf0", "1"), flapping("gpu3-leaf0", "2")},
             {{"two planes at 50G", "fabric.planes=2; fabric.link_gbps=50;"},
              {"four planes at 25G", "fabric.planes=4; fabric.link_gbps=25;"}},
             {{"failover in 100 µs", "transport.failover_ms=0.1;"},
              {"failover in 500 µs", "transport.failover_ms=0.5;"},
              {"no failover", "transport.plane_failover=off;"}},
             stacks(),
             smallPatterns()}};
}

Family nsccFamily() {
    return {"NSCC",
            "fabric.oversubscription=2; transport.timeout_us=2000;",
            {{{"spray, trimming", "routing.scheme=spray;" + trimmingWithNscc},
              {"ECMP, trimming", trimmingWithNscc},
              {"adaptive, selective repeat",
               "routing.scheme=adaptive; transport.pfc=off; transport.congestion_control=nscc;"}},
             {{"", ""},
              {"8 MB buffer", "fabric.buffer_bytes=8 MB;"},
              {"2 µs links", "fabric.link_latency_us=2;"}},
             crowding()}};
}

Family fecFamily() {
    const std::string lossy = "faults.0.kind=lossy-link; faults.0.at=gpu3; faults.0.loss_per=";
    return {"FEC",
            manySteps + "loss.per=bit-before-fec;",
            {{{"BER 8e-4", "loss.rate=8e-4;"},
              {"BER 2e-4 in bursts", "loss.rate=2e-4; loss.burst=0.7;"},
              {"BER 1e-3 at a NIC", lossy + "bit-before-fec; faults.0.loss=1e-3;"},
              {"a NIC's FEC histogram", lossy + "fec-histogram; faults.0.fec_histogram=1e12 6e11 3e11 2e11 "
                                                "1e11 6e10 3e10 2e10 1e10 6e9 3e9 2e9 "
                                                "1e9 6e8 3e8 2e8;"}},
             {{"no interleaving", "loss.fec_interleave=1;"},
              {"2 codewords", "loss.fec_interleave=2;"},
              {"4 codewords", "loss.fec_interleave=4;"}},
             stacks(),
             smallPatterns()}};
}

} // namespace

std::vector<Family> resilienceFamilies() {
    return {backOffFamily(),  linkRetryFamily(), creditFamily(), retirementFamily(),
            failoverFamily(), nsccFamily(),      fecFamily()};
}

} // namespace stallscope::test
