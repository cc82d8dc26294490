#include "core/trace/phase_paths.h"

#include "core/flow/link_meter.h"

namespace stallscope {
namespace {

constexpr std::size_t maxLinks = 8;

} // namespace

const PhasePaths::Routed& PhasePaths::routed(std::uint32_t phase) {
    if (const auto known = phases_.find(phase); known != phases_.end()) {
        return known->second;
    }
    const Experiment& experiment = run_.experiment();
    const Network& network = run_.setup().network();
    const std::unique_ptr<Router> router = makeRouter(network);
    Routed& own = phases_[phase];
    if (const Phase& planned = run_.plan().phases[phase]; planned.shape != PhaseShape::AllToAll) {
        own.routes.find(planned,
                        {experiment.scenario, network, *router, experiment.jobs[run_.job()].layout,
                         run_.job(), run_.timing().rates.gpus, hashKeyOf(run_.runKey(), run_.job())},
                        own.shares, stop_);
    }
    tallyOnLinks(run_.timing().rates.phases[phase].traffic, &Flow::bytes, network, own.bytes);
    return own;
}

double PhasePaths::busyTime(const Routed& phase, PortId port) const {
    return phase.bytes[port] > 0 ? phase.bytes[port] / run_.setup().network().capacities()[port] : 0;
}

std::vector<LinkId> PhasePaths::linksOf(std::uint32_t phase, std::uint32_t connection) {
    const Routed& own = routed(phase);
    const Network& network = run_.setup().network();
    const PhaseRoutes::Route& route = own.routes[connection];
    std::vector<PortId> ports;
    for (const Share& share : std::span(own.shares).subspan(route.firstShare, route.shareCount)) {
        std::vector<PortId> uplinks;
        for (const LinkId link : network.linksOf(linkOf(share.port))) {
            uplinks.push_back(portOf(link, directionOf(share.port)));
        }
        ports.push_back(std::ranges::max(uplinks, {}, [&](PortId uplink) { return busyTime(own, uplink); }));
    }
    std::ranges::stable_sort(ports, std::greater{}, [&](PortId port) { return busyTime(own, port); });
    std::vector<LinkId> links;
    for (const PortId port : ports) {
        if (links.size() < maxLinks && std::ranges::count(links, linkOf(port)) == 0) {
            links.push_back(linkOf(port));
        }
    }
    return links;
}

std::vector<LinkId> PhasePaths::busiestLinks(std::uint32_t phase) {
    constexpr double asBusy = 0.999;
    const Routed& own = routed(phase);
    std::vector<std::pair<double, LinkId>> busy;
    for (const PortId port : own.bytes.touched()) {
        if (linkOf(port) < run_.experiment().fabric->links().size()) {
            busy.emplace_back(-busyTime(own, port), linkOf(port));
        }
    }
    std::ranges::sort(busy);
    std::vector<LinkId> links;
    for (const auto& [time, link] : busy) {
        if (links.size() < maxLinks && time <= asBusy * busy.front().first &&
            std::ranges::count(links, link) == 0) {
            links.push_back(link);
        }
    }
    return links;
}

} // namespace stallscope
