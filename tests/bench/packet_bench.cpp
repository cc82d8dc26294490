// Times the packet engine against its goals.

#include "core/base/format.h"
#include "tests/support/scenarios.h"

#include <sys/resource.h>

#include <ctime>
#include <iostream>

namespace stallscope::test {
namespace {

struct PacketTiming {
    double cpuSeconds = 0;
    double hops = 0;

    std::string describe() const {
        return formatDuration(Seconds{cpuSeconds}) + " of CPU, " + formatNumber(hops / 1e6) +
               " million packet hops, " + formatNumber(hops / cpuSeconds / 1e6) + " million a second";
    }
};

/// The median of five whole studies, each with its fabric, its routes and the flow engine's run.
PacketTiming timePackets(const std::string& settings) {
    const Scenario scenario = defaultsWith({"runs=1; jobs.0.steps=1", settings});
    std::vector<PacketTiming> timings;
    while (timings.size() < 5) {
        const std::clock_t start = std::clock();
        const double hops =
            bothOf(scenario, {.threads = 1}).packet->activity.value_or(FabricActivity{}).packetHops;
        timings.push_back({static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, hops});
    }
    std::ranges::sort(timings, {}, &PacketTiming::cpuSeconds);
    return timings[timings.size() / 2];
}

double peakMebibytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return static_cast<double>(usage.ru_maxrss) / 0x1p20;
#else
    return static_cast<double>(usage.ru_maxrss) / 0x1p10;
#endif
}

bool benchPackets() {
    const PacketTiming shift = timePackets(
        "fabric.gpus=1024; fabric.gpus_per_node=1; loss.rate=0; transport.congestion_control=none; "
        "jobs.0.compute_ms=0;"
        "jobs.0.collectives.0.kind=shift; jobs.0.collectives.0.distance=32; jobs.0.collectives.0.bytes=2 MB");
    const double memory = peakMebibytes();
    const bool meetsGoal = shift.cpuSeconds <= 0.6 && memory <= 74;
    std::cout << "Packet engine, shift of 1,024 hosts: " << shift.describe() << ", " << formatNumber(memory)
              << " MiB; goal 0.6 s and 74 MiB" << (meetsGoal ? "\n" : "  MISSED\n");
    std::cout << "Packet engine, the opening scenario at 256 MiB: "
              << timePackets("jobs.0.collectives.0.bytes=256 MiB").describe() << "\n";
    return meetsGoal;
}

} // namespace
} // namespace stallscope::test

int main() {
    try {
        return stallscope::test::benchPackets() ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\n";
        return 1;
    }
}
