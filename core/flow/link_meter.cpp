#include "core/flow/link_meter.h"

#include "core/base/cancellation.h"

#include <algorithm>

namespace stallscope {
namespace {

/// How long the stage would take if only its senders limited it.
double unhinderedTime(const Traffic& traffic, const Network& network, std::size_t job,
                      const ChannelTally& bytes) {
    const ChannelId scaleUp = network.scaleUpChannel(job);
    double time = std::max(traffic.leastTime, bytes[scaleUp] / network.capacities()[scaleUp]);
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

void addMarks(LinkLoads& loads, const QueueMarks& marks, const Network& network) {
    for (const auto& entry : marks) {
        for (const LinkId link : network.linksOf(linkOf(entry.first))) {
            ChannelLoad& load = loads.channels[channelOf(link, directionOf(entry.first))];
            load.paused = load.paused || (entry.second.paused && network.capacityOf(link) > 0);
            load.overflows = load.overflows || (entry.second.dropped > 0 && network.capacityOf(link) > 0);
        }
    }
}

/// Offered load is that of the job's heaviest stage, and adds up over jobs.
void addSteps(LinkLoads& loads, std::size_t job, const JobPlan& plan, const JobTiming& timing,
              const Network& network, double stepsPerSecond, const std::stop_token& stop) {
    const std::vector<double> plays = plan.playsPerStep();
    std::vector<float> offered(loads.channels.size());
    ChannelTally bytes;
    for (std::size_t index = 0; index < timing.stages.size(); ++index) {
        throwIfStopped(stop);
        const StageTiming& stage = timing.stages[index];
        tallyOnLinks(stage.traffic, &Flow::bytes, network, bytes);
        const double unhindered = unhinderedTime(stage.traffic, network, job, bytes);
        for (const ChannelId channel : bytes.touched()) {
            if (channel < offered.size() && bytes[channel] > 0) {
                const double busy = bytes[channel] / network.capacities()[channel];
                offered[channel] = std::max(offered[channel], static_cast<float>(busy / unhindered));
                loads.channels[channel].bytesPerStep += plays[index] * bytes[channel];
                loads.channels[channel].utilization +=
                    static_cast<float>(busy * plays[index] * stepsPerSecond);
            }
        }
        addMarks(loads, stage.queueMarks, network);
    }
    for (ChannelId channel = 0; channel < offered.size(); ++channel) {
        loads.channels[channel].offered += offered[channel];
    }
}

/// Requests that find no room wait, so they fill a link no further than it goes.
void addMeanLoad(LinkLoads& loads, const Traffic& traffic, const Network& network) {
    if (traffic.flows.empty()) {
        return;
    }
    ChannelTally rates;
    tallyOnLinks(traffic, &Flow::maxRate, network, rates);
    for (const ChannelId channel : rates.touched()) {
        if (channel < loads.channels.size() && rates[channel] > 0) {
            const auto share = static_cast<float>(rates[channel] / network.capacities()[channel]);
            loads.channels[channel].offered += share;
            loads.channels[channel].utilization +=
                std::clamp(1 - loads.channels[channel].utilization, 0.0F, share);
        }
    }
}

} // namespace

void tallyOnLinks(const Traffic& traffic, double Flow::*amount, const Network& network, ChannelTally& bytes) {
    bytes.reset(network.capacities().size());
    for (const Flow& flow : traffic.flows) {
        bytes.add(traffic.sharesOf(flow), flow.*amount);
    }
    const std::vector<ChannelId> channels(bytes.touched().begin(), bytes.touched().end());
    for (const ChannelId channel : channels) {
        const LinkId pool = linkOf(channel);
        for (const LinkId link : network.isPool(pool) ? network.linksOf(pool) : std::span<const LinkId>()) {
            bytes.add(channelOf(link, directionOf(channel)), bytes[channel] * network.partOfPool(pool, link));
        }
    }
}

LinkLoads measureLinks(const Experiment& experiment, const RunPlayer& player, const RunRecord& record) {
    const Network& network = player.setup().network();
    LinkLoads loads{std::vector<ChannelLoad>(2 * experiment.fabric->links().size())};
    // A job that can finish no step offers its load, and keeps no link busy.
    const auto stepsOf = [&](std::size_t job) {
        return record.jobs[job].steps.empty() ? 0 : static_cast<double>(experiment.scenario.jobs[job].steps);
    };
    double runTime = std::numeric_limits<double>::min();
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        runTime = std::max(runTime, stepsOf(job) * record.jobs[job].meanStep());
    }
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        if (!experiment.serves(job)) {
            addSteps(loads, job, experiment.jobs[job].plan, player.setup().timings()[job], network,
                     stepsOf(job) / runTime, player.stopToken());
        }
    }
    for (const Background& meanLoad : player.setup().meanLoads()) {
        addMeanLoad(loads, meanLoad.traffic, network);
    }
    addMarks(loads, player.sharedMarks(), network);
    loads.listTroubledLinks();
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
