// Times the packet engine against its goals.

#include "tests/bench/timing.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

struct PacketTiming {
    Seconds cpu{};
    double hops = 0;

    std::string describe() const {
        return formatDuration(cpu) + " of CPU, " + formatNumber(hops / 1e6) + " million packet hops, " +
               formatNumber(hops / cpu.count() / 1e6) + " million a second";
    }
};

/// The median of five whole studies, each with its fabric, its routes and the flow engine's run.
PacketTiming timePackets(const std::string& settings) {
    const Scenario scenario = defaultsWith({"runs=1; jobs.0.steps=1", settings});
    double hops = 0;
    const Timing timing = medianTiming(5, [&] {
        hops = bothOf(scenario, {.threads = 1}).packet->activity.value_or(FabricActivity{}).packetHops;
    });
    return {timing.cpu, hops};
}

void benchPackets(Scoreboard& board) {
    const PacketTiming shift = timePackets(
        "fabric.gpus=1024; fabric.gpus_per_node=1; loss.rate=0; transport.congestion_control=none; "
        "jobs.0.compute_ms=0;"
        "jobs.0.collectives.0.kind=shift; jobs.0.collectives.0.distance=32; jobs.0.collectives.0.bytes=2 MB");
    const double memory = peakMebibytes();
    board.report("Packet engine, shift of 1,024 hosts: " + shift.describe() + ", " + formatNumber(memory) +
                     " MiB",
                 "0.6 s and 74 MiB", shift.cpu <= Seconds{0.6} && memory <= 74);
    std::cout << "Packet engine, the opening scenario at 256 MiB: "
              << timePackets("jobs.0.collectives.0.bytes=256 MiB").describe() << "\n";
}

} // namespace
} // namespace stallscope::test

int main() {
    return stallscope::test::Scoreboard::run(stallscope::test::benchPackets);
}
