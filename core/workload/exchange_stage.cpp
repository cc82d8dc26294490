#include "core/workload/stages.h"

#include <algorithm>

namespace stallscope {
namespace {

/// The NVLink bytes of the busiest port.
Bytes busiestListedPort(const Stage& stage, std::uint32_t ranks) {
    std::vector<double> sent(ranks);
    std::vector<double> received(ranks);
    for (const Strand& strand : stage.strands) {
        const auto hop = [&](Rank from, Rank to) {
            if (from != to) {
                sent[from] += strand.message.asDouble();
                received[to] += strand.message.asDouble();
            }
        };
        for (const Connection& connection : stage.connectionsOf(strand)) {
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

void ExchangeBuilder::send(Rank from, Rank to, Bytes message) {
    if (from == to || message.count == 0) {
        return;
    }
    if (stage_.strands.empty() || stage_.strands.back().message != message) {
        stage_.strands.push_back(
            {.first = static_cast<std::uint32_t>(stage_.connections.size()), .message = message});
    }
    ++stage_.strands.back().count;
    stage_.connections.push_back(layout_.connect(from, to));
}

Stage ExchangeBuilder::finish() {
    stage_.busiestScaleUpPort = busiestListedPort(stage_, layout_.ranks());
    return std::move(stage_);
}

} // namespace stallscope
