#include "core/packet/stage_plays.h"

#include <algorithm>

namespace stallscope {

std::uint32_t StagePlays::tagOf(std::uint32_t node, std::uint32_t pass, std::uint32_t stage) {
    const auto [entry, isNew] = tags_.try_emplace({node, pass});
    if (!isNew) {
        return entry->second;
    }
    if (freeTags_.empty()) {
        freeTags_.push_back(static_cast<std::uint32_t>(plays_.size()));
        plays_.emplace_back();
    }
    entry->second = freeTags_.back();
    freeTags_.pop_back();
    const HopGraph& graph = job_.graphs[stage];
    Play& play = plays_[entry->second];
    play.nodeAndPass = entry->first;
    play.graph = &graph;
    play.firstConnection = job_.firstConnections[stage];
    play.ranksLeft = graph.participants;
    play.hops.assign(graph.hops.size(), {});
    play.hopsLeft = graph.degrees;
    play.hasEntered.assign(graph.degrees.size(), false);
    return entry->second;
}

bool StagePlays::enter(std::uint32_t node, std::uint32_t pass, std::uint32_t stage, Rank rank) {
    if (job_.graphs[stage].degrees[rank] == 0) {
        return false;
    }
    const std::uint32_t tag = tagOf(node, pass, stage);
    plays_[tag].hasEntered[rank] = true;
    for (const std::uint32_t hop : job_.graphs[stage].hopsFrom[rank]) {
        postIfDue(tag, hop);
    }
    // All that it receives may have come before it.
    ++plays_[tag].hopsLeft[rank];
    return !finishHop(tag, rank);
}

void StagePlays::postIfDue(std::uint32_t tag, std::uint32_t index) {
    Play& play = plays_[tag];
    const Hop& hop = play.graph->hops[index];
    HopProgress& own = play.hops[index];
    const auto hasFed = [&](std::uint32_t feeder) {
        return play.hops[feeder].arrived + play.graph->lead > own.posted;
    };
    if (own.posted == own.sent && own.posted < hop.messages && play.hasEntered[hop.connection.from] &&
        std::ranges::all_of(hop.feeders, hasFed)) {
        ++own.posted;
        messenger_.send(play.firstConnection + index, tag);
    }
}

std::optional<StagePlays::Leaver> StagePlays::messageSent(ConnectionId id, std::uint32_t tag) {
    Play& play = plays_[tag];
    const std::uint32_t index = id - play.firstConnection;
    const Hop& hop = play.graph->hops[index];
    if (++play.hops[index].sent == hop.messages) {
        return finishHop(tag, hop.connection.from);
    }
    postIfDue(tag, index);
    return std::nullopt;
}

std::optional<StagePlays::Leaver> StagePlays::messageArrived(ConnectionId id, std::uint32_t tag) {
    Play& play = plays_[tag];
    const std::uint32_t index = id - play.firstConnection;
    const Hop& hop = play.graph->hops[index];
    ++play.hops[index].arrived;
    for (const std::uint32_t fed : hop.fed) {
        postIfDue(tag, fed);
    }
    return play.hops[index].arrived == hop.messages ? finishHop(tag, hop.connection.to) : std::nullopt;
}

std::optional<StagePlays::Leaver> StagePlays::finishHop(std::uint32_t tag, Rank rank) {
    Play& play = plays_[tag];
    if (--play.hopsLeft[rank] > 0 || !play.hasEntered[rank]) {
        return std::nullopt;
    }
    if (--play.ranksLeft == 0) {
        tags_.erase(play.nodeAndPass);
        freeTags_.push_back(tag);
    }
    return Leaver{play.nodeAndPass.first, rank};
}

} // namespace stallscope
