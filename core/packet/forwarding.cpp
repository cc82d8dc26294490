#include "core/packet/forwarding.h"

#include <algorithm>

namespace stallscope {

Forwarding::Forwarding(RunState& run, const Ports& ports, std::vector<Impairment> impairments)
    : run_(run), ports_(ports), picksPaths_(run.network.hashesFlows()),
      followsLoad_(run.network.followsCapacity()), random_(run.key / Purpose::Sharing),
      flowlets_(ports.channelCount()), impairments_(std::move(impairments)),
      groupOfGpu_(run.fabric().gpuCount(), noId) {}

PathId Forwarding::store(std::span<const ChannelId> path) {
    const auto fresh = static_cast<PathId>(paths_.size());
    // Only flowlets and detours pick paths again and again.
    if (run_.now() > Ticks{}) {
        if (const auto [known, isNew] = storedPaths_.try_emplace({path.begin(), path.end()}, fresh); !isNew) {
            return known->second;
        }
    }
    paths_.insert(paths_.end(), path.begin(), path.end());
    paths_.push_back(noId);
    return fresh;
}

std::span<const ChannelId> Forwarding::pathOf(PathId path) const {
    const std::span rest = std::span(paths_).subspan(path);
    return {rest.begin(), std::ranges::find(rest, noId)};
}

PathId Forwarding::pickPath(ChannelId first, GpuId to, RandomKey key) {
    std::vector<ChannelId> path{first};
    for (VertexId at = ports_[first].head; at != to; at = ports_[path.back()].head) {
        const ChannelId cable = cableInto(to, at);
        path.push_back(cable != noId ? cable : pickAmong(choicesAt(at, to), key / at));
        if (path.back() == noId) {
            return noId;
        }
    }
    return store(path);
}

ChannelId Forwarding::pickAmong(const Choices& choices, RandomKey key) const {
    if (choices.count == 0) {
        return noId;
    }
    const std::uint32_t start = key.below(choices.count);
    ChannelId best = channels_[choices.first + start];
    const auto loadOf = [&](ChannelId channel) {
        return (flowlets_[channel] + 1) * ports_[channel].ticksPerByte;
    };
    for (std::uint32_t step = 1; followsLoad_ && directionOf(best) == Direction::Up && step < choices.count;
         ++step) {
        const ChannelId other = channels_[choices.first + (start + step) % choices.count];
        best = loadOf(other) < loadOf(best) ? other : best;
    }
    return best;
}

void Forwarding::addFlowlets(PathId path, int count) {
    for (const ChannelId channel : pathOf(path)) {
        flowlets_[channel] += count;
    }
}

/// Spraying takes the channels in turn. Adaptive routing and cells take the quicker of the channel whose turn
/// it is and a random other one.
ChannelId Forwarding::spread(VertexId at, GpuId to, std::uint32_t bytes) {
    if (const ChannelId cable = cableInto(to, at); cable != noId) {
        return cable;
    }
    Choices& choices = choicesAt(at, to);
    if (choices.count < 2) {
        return choices.count == 0 ? noId : channels_[choices.first];
    }
    const std::uint32_t turn = choices.turn;
    choices.turn = turn + 1 < choices.count ? turn + 1 : 0;
    const ChannelId due = channels_[choices.first + turn];
    if (!followsLoad_) {
        return due;
    }
    const std::uint32_t drawn = random_.below(choices.count - 1);
    const ChannelId other = channels_[choices.first + (drawn < turn ? drawn : drawn + 1)];
    return waitAlong(other, to, bytes) < waitAlong(due, to, bytes) ? other : due;
}

/// The longest queue between switches from a channel on, as a time. A shorter one after it will have drained.
double Forwarding::waitAlong(ChannelId channel, GpuId to, std::uint32_t bytes) {
    double wait = 0;
    while (channel != noId && ports_[channel].head != to) {
        const Port& port = ports_[channel];
        wait = std::max(wait, static_cast<double>(port.queuedBytes + bytes) * port.ticksPerByte);
        channel = nextInTurn(port.head, to);
    }
    return wait;
}

ChannelId Forwarding::nextInTurn(VertexId at, GpuId to) {
    if (const ChannelId cable = cableInto(to, at); cable != noId) {
        return cable;
    }
    const Choices& choices = choicesAt(at, to);
    return choices.count == 0 ? noId : channels_[choices.first + choices.turn];
}

ChannelId Forwarding::lastChannel(VertexId at, GpuId to) {
    ChannelId channel = nextInTurn(at, to);
    while (channel != noId && ports_[channel].head != to) {
        channel = nextInTurn(ports_[channel].head, to);
    }
    return channel;
}

ChannelId Forwarding::cableInto(GpuId to, VertexId at) const {
    for (const LinkId link : run_.fabric().linksAt(to)) {
        if (const ChannelId channel = channelOf(link, Direction::Down);
            ports_[channel].tail == at && network().capacityOf(link) > 0) {
            return channel;
        }
    }
    return noId;
}

std::uint32_t Forwarding::groupOf(GpuId gpu) {
    std::vector<VertexId> homes;
    for (const LinkId link : run_.fabric().linksAt(gpu)) {
        if (network().capacityOf(link) > 0) {
            homes.push_back(run_.fabric().links()[link].upper);
        }
    }
    const auto [entry, isNew] =
        groups_.try_emplace(std::move(homes), static_cast<std::uint32_t>(groups_.size()));
    if (isNew) {
        choices_.emplace_back(run_.fabric().vertices().size() - run_.fabric().gpuCount());
    }
    return entry->second;
}

Forwarding::Choices& Forwarding::choicesAt(VertexId at, GpuId to) {
    if (groupOfGpu_[to] == noId) {
        groupOfGpu_[to] = groupOf(to);
    }
    Choices& choices = choices_[groupOfGpu_[to]][at - groupOfGpu_.size()];
    if (choices.first == noId) {
        if (!nextHops_) {
            nextHops_.emplace(network());
        }
        const std::span<const NextHop> hops = nextHops_->find(at, to);
        const auto count = static_cast<std::uint32_t>(hops.size());
        choices = {static_cast<std::uint32_t>(channels_.size()), count, random_.below(count)};
        for (const NextHop& hop : hops) {
            channels_.push_back(hop.channel);
        }
    }
    return choices;
}

void Forwarding::setAvoided(std::span<const LinkId> links, bool isAvoided) {
    for (const LinkId link : links) {
        if (isAvoided) {
            avoided_.push_back(link);
        } else {
            avoided_.erase(std::ranges::find(avoided_, link));
        }
    }
    std::vector<Impairment> impairments = impairments_;
    for (const LinkId link : avoided_) {
        impairments.push_back({link, 0});
    }
    ++epoch_;
    nextHops_.reset();
    detoured_.emplace(run_.fabric(), run_.scenario, run_.network.scheme(), impairments);
    std::ranges::fill(groupOfGpu_, noId);
    groups_.clear();
    choices_.clear();
    channels_.clear();
}

bool Forwarding::avoids(PathId path) const {
    return std::ranges::any_of(pathOf(path),
                               [&](ChannelId channel) { return network().capacityOf(linkOf(channel)) == 0; });
}

ChannelId Forwarding::workingPort(ChannelId first, GpuId to, RandomKey key) {
    const auto works = [&](ChannelId channel) {
        return network().capacityOf(linkOf(channel)) > 0 && lastChannel(ports_[channel].head, to) != noId;
    };
    if (works(first)) {
        return first;
    }
    std::vector<ChannelId> others;
    for (const LinkId link : run_.fabric().linksAt(ports_[first].tail)) {
        if (works(channelOf(link, Direction::Up))) {
            others.push_back(channelOf(link, Direction::Up));
        }
    }
    return others.empty() ? first : others[key.below(static_cast<std::uint32_t>(others.size()))];
}

} // namespace stallscope
