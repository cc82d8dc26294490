// CPU time for a simulated step, against SimGrid on the same fabric and traffic.

#include "tests/bench/peer_works.h"
#include "tests/bench/timing.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

/// One step a run, so that each has new hashes, routes, rates and losses.
Scenario scenarioOf(const PeerWork& work) {
    Scenario scenario =
        textbookWith({"runs=2000; fabric.gpus_per_node=1; fabric.switch_latency_us=0; routing.scheme=ecmp;"
                      "loss.rate=1e-4; loss.per=operation; jobs.0.steps=1; jobs.0.compute_ms=0"});
    scenario.fabric.gpus = work.hosts;
    scenario.fabric.nicsPerLeaf = work.hostsPerLeaf;
    scenario.fabric.linkRate = peerLinkRate;
    scenario.fabric.linkLatency = peerLinkLatency;
    const Bytes size{work.message.count * (work.kind == CollectiveKind::Shift ? 1 : work.hosts)};
    return withCollective(scenario, {.kind = work.kind, .size = size, .distance = work.hostsPerLeaf});
}

void benchAgainstPeer(Scoreboard& board) {
    for (const PeerWork& work : peerWorks) {
        // In turns, so that both meet the same spells of a shared machine.
        const Scenario scenario = scenarioOf(work);
        JobResult own;
        std::array<std::pair<PeerStep, Seconds>, 7> rounds;
        for (auto& round : rounds) {
            round.first = simulateInSimGrid(work);
            const auto simulate = [&] {
                own = runStudy(scenario, {.threads = 1, .diagnoses = false})->jobs.front();
            };
            round.second = timeOnce(simulate).cpu / scenario.runs;
        }
        std::ranges::sort(rounds, {}, [](const auto& round) { return round.first.cpu / round.second; });
        const auto& [peer, cpu] = rounds[rounds.size() / 2];
        board.report(std::string(work.name) + ": SimGrid " + formatDuration(peer.cpu) + ", Stallscope " +
                         formatDuration(cpu) + ", " + formatRoughly(peer.cpu / cpu) + " times faster",
                     formatCount(work.goal), peer.cpu / cpu >= work.goal);
        std::cout << "  SimGrid's set-up takes " << formatDuration(peer.setUp) << " more. The step takes "
                  << formatDuration(peer.simulated) << " there, and here " << formatDuration(own.idealStep)
                  << " at best and " << formatDuration(Seconds{own.meanStep.value})
                  << " with collisions and loss." << std::endl;
    }
}

} // namespace
} // namespace stallscope::test

int main() {
    return stallscope::test::Scoreboard::run(stallscope::test::benchAgainstPeer);
}
