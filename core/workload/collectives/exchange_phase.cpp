#include "core/workload/collectives/phases.h"

#include <algorithm>

namespace stallscope {
namespace {

/// The NVLink bytes of the busiest port.
Bytes busiestListedPort(const Phase& phase, std::uint32_t ranks) {
    std::vector<double> sent(ranks);
    std::vector<double> received(ranks);
    for (const Channel& channel : phase.channels) {
        const auto hop = [&](Rank from, Rank to) {
            if (from != to) {
                sent[from] += channel.message.asDouble();
                received[to] += channel.message.asDouble();
            }
        };
        for (const Connection& connection : phase.connectionsOf(channel)) {
            if (connection.crossesFabric()) {
                hop(connection.from, connection.exit);
                hop(connection.entry, connection.to);
            } else {
                hop(connection.from, connection.to);
            }
        }
    }
    return {static_cast<std::int64_t>(std::max(std::ranges::max(sent), std::ranges::max(received)))};
}

} // namespace

void ExchangeBuilder::send(Rank from, Rank to, Bytes message, std::uint32_t channelOnNic) {
    if (from == to || message.count == 0) {
        return;
    }
    if (phase_.channels.empty() || phase_.channels.back().message != message) {
        phase_.channels.push_back(
            {.first = static_cast<std::uint32_t>(phase_.connections.size()), .message = message});
    }
    ++phase_.channels.back().count;
    phase_.connections.emplace_back(layout_.connect(from, to)).channelOnNic = channelOnNic;
}

Phase ExchangeBuilder::finish() {
    phase_.busiestScaleUpPort = busiestListedPort(phase_, layout_.ranks());
    return std::move(phase_);
}

} // namespace stallscope
