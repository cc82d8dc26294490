#include "core/flow/link_meter.h"

#include <algorithm>

namespace stallscope {
namespace {

/// The wire bytes of one pass through a stage, with pools dealt onto their links.
void tallyStage(const Traffic& traffic, const Network& network, ChannelTally& bytes) {
    bytes.reset(network.capacities().size());
    for (const Flow& flow : traffic.flows) {
        bytes.add(traffic.sharesOf(flow), flow.bytes);
    }
    const std::vector<ChannelId> channels(bytes.touched().begin(), bytes.touched().end());
    for (const ChannelId channel : channels) {
        const LinkId pool = linkOf(channel);
        const LinkRange links = network.isPool(pool) ? network.linksOf(pool) : LinkRange{};
        for (LinkId link = links.first; link < links.first + links.count; ++link) {
            bytes.add(channelOf(link, directionOf(channel)), bytes[channel] * network.partOfPool(pool, link));
        }
    }
}

/// How long the stage would take if only its senders limited it.
double unhinderedTime(const Traffic& traffic, const Network& network, std::size_t job,
                      const ChannelTally& bytes) {
    const ChannelId scaleUp = network.scaleUpChannel(job);
    double time = bytes[scaleUp] / network.capacities()[scaleUp];
    for (const Flow& flow : traffic.flows) {
        time = std::max(time, flow.bytes / flow.maxRate);
    }
    const Fabric& fabric = network.fabric();
    for (GpuId gpu = 0; gpu < fabric.gpuCount(); ++gpu) {
        double sent = 0;
        double rate = 0;
        for (const LinkId link : fabric.linksAt(gpu)) {
            sent += bytes[channelOf(link, Direction::Up)];
            rate += fabric.links()[link].rate.bytesPerSecond();
        }
        time = sent > 0 ? std::max(time, sent / rate) : time;
    }
    return time;
}

} // namespace

LinkLoads measureLinks(const Experiment& experiment, const RunPlayer& player, const RunRecord& record) {
    const Network& network = player.network();
    const std::size_t channels = 2 * experiment.fabric->links().size();
    LinkLoads loads{std::vector<ChannelLoad>(channels)};
    const auto stepsOf = [&](std::size_t job) {
        return static_cast<double>(experiment.scenario.jobs[job].steps);
    };
    double runTime = 0;
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        runTime = std::max(runTime, stepsOf(job) * record.jobs[job].meanStep());
    }
    ChannelTally bytes;
    std::vector<float> offered;
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        offered.assign(channels, 0);
        for (const PlanNode& node : experiment.jobs[job].plan.nodes) {
            for (const StageTiming& stage :
                 std::span(player.timings()[job].stages).subspan(node.firstStage, node.stageCount)) {
                tallyStage(stage.traffic, network, bytes);
                const double unhindered = unhinderedTime(stage.traffic, network, job, bytes);
                for (const ChannelId channel : bytes.touched()) {
                    if (channel < channels && bytes[channel] > 0) {
                        const double busy = bytes[channel] / network.capacities()[channel];
                        offered[channel] = std::max(offered[channel], static_cast<float>(busy / unhindered));
                        loads.channels[channel].bytesPerStep += node.repeats * bytes[channel];
                        loads.channels[channel].utilization +=
                            static_cast<float>(busy * node.repeats * stepsOf(job) / runTime);
                    }
                }
            }
        }
        for (ChannelId channel = 0; channel < channels; ++channel) {
            loads.channels[channel].offered += offered[channel];
        }
    }
    return loads;
}

std::vector<LinkId> hottestLinks(const LinkLoads& loads, std::size_t count) {
    std::vector<std::tuple<float, float, LinkId>> busy;
    for (LinkId link = 0; link < loads.channels.size() / 2; ++link) {
        if (loads.offered(link) > 0) {
            busy.emplace_back(-loads.utilization(link), -loads.offered(link), link);
        }
    }
    const std::span hottest = std::span(busy).first(std::min(count, busy.size()));
    std::ranges::partial_sort(busy, busy.begin() + std::ssize(hottest));
    std::vector<LinkId> links;
    for (const auto& entry : hottest) {
        links.push_back(std::get<LinkId>(entry));
    }
    return links;
}

} // namespace stallscope
