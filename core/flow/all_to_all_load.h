#pragma once

#include "core/flow/channel_tally.h"
#include "core/flow/job_routes.h"

#include <stop_token>

namespace stallscope {

enum class LoadMethod {
    /// Routes every pair.
    EveryPair,
    /// Counts the pairs that leave each leaf and pod of a Clos, or each switch of another graph. That is
    /// exact for spread traffic; hashed traffic is then dealt onto the links at random.
    Counted,
};

/// The cheaper method that is exact, or `Counted` when hashing every pair would cost too much.
LoadMethod chooseLoadMethod(const Stage& stage, const JobRoutes& routes);

/// Adds the wire bytes that an all-to-all puts on each channel.
void tallyAllToAll(const Stage& stage, const JobRoutes& routes, LoadMethod method, ChannelTally& load,
                   const std::stop_token& stop = {});

} // namespace stallscope
