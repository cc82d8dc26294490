#pragma once

#include "core/flow/link_loads.h"
#include "core/flow/run_player.h"

namespace stallscope {

/// Replaces `bytes` with each flow's `amount` on each channel. Pools are also dealt onto their links.
void tallyOnLinks(const Traffic& traffic, double Flow::*amount, const Network& network, ChannelTally& bytes);

/// The load on every link in the run that `player` has just played, which gave `record`.
LinkLoads measureLinks(const Experiment& experiment, const RunPlayer& player, const RunRecord& record);

/// Up to `count` links that carry traffic: highest utilization first, then highest offered load.
std::vector<LinkId> hottestLinks(const LinkLoads& loads, std::size_t count);

} // namespace stallscope
