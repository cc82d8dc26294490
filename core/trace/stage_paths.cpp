#include "core/trace/stage_paths.h"

#include "core/flow/link_meter.h"

namespace stallscope {
namespace {

constexpr std::size_t mostLinks = 8;

} // namespace

const StagePaths::Routed& StagePaths::routed(std::uint32_t stage) {
    if (const auto known = stages_.find(stage); known != stages_.end()) {
        return known->second;
    }
    const Experiment& experiment = run_.experiment();
    const Network& network = run_.setup().network();
    const std::unique_ptr<Router> router = makeRouter(network);
    Routed& own = stages_[stage];
    if (const Stage& planned = run_.plan().stages[stage]; planned.shape != StageShape::AllToAll) {
        own.routes.find(planned,
                        {experiment.scenario, network, *router, experiment.jobs[run_.job()].layout,
                         run_.job(), run_.timing().gpus, hashKeyOf(run_.runKey(), run_.job())},
                        own.shares, stop_);
    }
    tallyOnLinks(run_.timing().stages[stage].traffic, &Flow::bytes, network, own.bytes);
    return own;
}

double StagePaths::busyTime(const Routed& stage, ChannelId channel) const {
    return stage.bytes[channel] > 0 ? stage.bytes[channel] / run_.setup().network().capacities()[channel] : 0;
}

std::vector<LinkId> StagePaths::linksOf(std::uint32_t stage, std::uint32_t connection) {
    const Routed& own = routed(stage);
    const Network& network = run_.setup().network();
    const StageRoutes::Route& route = own.routes[connection];
    std::vector<ChannelId> channels;
    for (const Share& share : std::span(own.shares).subspan(route.firstShare, route.shareCount)) {
        std::vector<ChannelId> lanes;
        for (const LinkId link : network.linksOf(linkOf(share.channel))) {
            lanes.push_back(channelOf(link, directionOf(share.channel)));
        }
        channels.push_back(std::ranges::max(lanes, {}, [&](ChannelId lane) { return busyTime(own, lane); }));
    }
    std::ranges::stable_sort(channels, std::greater{},
                             [&](ChannelId channel) { return busyTime(own, channel); });
    std::vector<LinkId> links;
    for (const ChannelId channel : channels) {
        if (links.size() < mostLinks && std::ranges::count(links, linkOf(channel)) == 0) {
            links.push_back(linkOf(channel));
        }
    }
    return links;
}

std::vector<LinkId> StagePaths::busiestLinks(std::uint32_t stage) {
    constexpr double asBusy = 0.999;
    const Routed& own = routed(stage);
    std::vector<std::pair<double, LinkId>> busy;
    for (const ChannelId channel : own.bytes.touched()) {
        if (linkOf(channel) < run_.experiment().fabric->links().size()) {
            busy.emplace_back(-busyTime(own, channel), linkOf(channel));
        }
    }
    std::ranges::sort(busy);
    std::vector<LinkId> links;
    for (const auto& [time, link] : busy) {
        if (links.size() < mostLinks && time <= asBusy * busy.front().first &&
            std::ranges::count(links, link) == 0) {
            links.push_back(link);
        }
    }
    return links;
}

} // namespace stallscope
