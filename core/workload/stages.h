#pragma once

#include "core/workload/rank_layout.h"

#include <vector>

/// The stages that collectives are made of. Groups of one rank send nothing.
namespace stallscope {

/// One of `parts` equal parts of a buffer, rounded up to a whole byte.
constexpr Bytes partOf(Bytes whole, std::int64_t parts) {
    return {divideRoundingUp(whole.count, parts)};
}

/// Rings as NCCL builds them: one for each NIC that every node has, each through all ranks, entering and
/// leaving every node on its own rail. A lap is n − 1 phases; an all-reduce takes two.
Stage ringStage(const RankLayout& layout, std::vector<Group> groups, Bytes size, std::uint32_t laps);

Stage allToAllStage(const RankLayout& layout, std::vector<Group> groups, Bytes size);

/// Gathers single transfers into an exchange.
class ExchangeBuilder {
public:
    explicit ExchangeBuilder(const RankLayout& layout) : layout_(layout) {}

    void send(Rank from, Rank to, Bytes message);
    Stage finish();

private:
    const RankLayout& layout_;
    Stage stage_;
};

/// The NVLink bytes of the busiest port, for stages that list all their connections.
Bytes busiestListedPort(const Stage& stage, std::uint32_t ranks);

} // namespace stallscope
