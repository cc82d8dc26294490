#include "tests/bench/peer_works.h"
#include "tests/bench/timing.h"

#include <simgrid/s4u.hpp>

#include <sys/wait.h>
#include <unistd.h>

namespace stallscope::test {
namespace {

namespace s4u = simgrid::s4u;

/// A host sends to some peers and hears from others, and waits for all of them, so many times over.
struct HostRounds {
    std::vector<int> targets;
    std::vector<int> sources;
    int rounds = 1;
};

HostRounds roundsOf(const PeerWork& work, int host) {
    HostRounds own{.rounds = work.kind == CollectiveKind::AllReduce ? 2 * (work.hosts - 1) : 1};
    const int nearest = work.kind == CollectiveKind::Shift ? work.hostsPerLeaf : 1;
    const int farthest = work.kind == CollectiveKind::AllToAll ? work.hosts - 1 : nearest;
    for (int distance = nearest; distance <= farthest; ++distance) {
        own.targets.push_back((host + distance) % work.hosts);
        own.sources.push_back((host + work.hosts - distance) % work.hosts);
    }
    return own;
}

void simulateHost(const PeerWork& work, int host) {
    const HostRounds own = roundsOf(work, host);
    const auto mailbox = [](int from, int to) {
        return s4u::Mailbox::by_name(std::to_string(from) + ">" + std::to_string(to));
    };
    std::vector<std::pair<s4u::Mailbox*, s4u::Mailbox*>> mailboxes;
    for (std::size_t peer = 0; peer < own.targets.size(); ++peer) {
        mailboxes.emplace_back(mailbox(host, own.targets[peer]), mailbox(own.sources[peer], host));
    }
    int* received = nullptr;
    for (int round = 0; round < own.rounds; ++round) {
        std::vector<s4u::CommPtr> pending;
        for (const auto& [out, in] : mailboxes) {
            pending.push_back(out->put_async(&host, work.message.count));
            pending.push_back(in->get_async(&received));
        }
        s4u::Comm::wait_all(pending);
    }
}

PeerStep simulateHere(const PeerWork& work) {
    const std::clock_t start = std::clock();
    s4u::Engine engine("stallscope-peer-bench");
    xbt_log_control_set("root.threshold:warning");
    // Plain max-min, with no TCP window and no acknowledgements.
    for (const char* setting : {"network/model:CM02", "network/TCP-gamma:0", "network/crosstraffic:0"}) {
        s4u::Engine::set_config(setting);
    }
    std::vector<s4u::Host*> hosts(work.hosts);
    const auto addHost = [&](s4u::NetZone* zone, const std::vector<unsigned long>& /*place*/,
                             unsigned long id) {
        hosts.at(id) = zone->create_host("host" + std::to_string(id), 1e9)->seal();
        return std::pair<simgrid::kernel::routing::NetPoint*, simgrid::kernel::routing::NetPoint*>(
            hosts[id]->get_netpoint(), nullptr);
    };
    const auto perLeaf = static_cast<unsigned>(work.hostsPerLeaf);
    s4u::create_fatTree_zone("fabric", nullptr, {2, {perLeaf, work.hosts / perLeaf}, {1, perLeaf}, {1, 1}},
                             {addHost, {}, {}}, peerLinkRate.bytesPerSecond(),
                             Seconds{peerLinkLatency}.count(), s4u::Link::SharingPolicy::SPLITDUPLEX)
        ->seal();
    const Seconds setUp = cpuBetween(start, std::clock());
    const Timing timing = timeOnce([&] {
        for (int host = 0; host < work.hosts; ++host) {
            s4u::Actor::create("rank", hosts[host], [&work, host] { simulateHost(work, host); });
        }
        engine.run();
    });
    return {Seconds{s4u::Engine::get_clock()}, timing.cpu, setUp};
}

} // namespace

PeerStep simulateInSimGrid(const PeerWork& work) {
    PeerStep step;
    std::array<int, 2> ends{};
    const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
    if (child == 0) {
        step = simulateHere(work);
        _exit(write(ends[1], &step, sizeof step) == sizeof step ? 0 : 1);
    }
    close(ends[1]);
    const bool hasAnswered = child > 0 && read(ends[0], &step, sizeof step) == sizeof step;
    close(ends[0]);
    waitpid(child, nullptr, 0);
    return hasAnswered ? step : throw std::runtime_error("SimGrid gave no result");
}

} // namespace stallscope::test
