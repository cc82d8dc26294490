#pragma once

#include "core/flow/channel_tally.h"
#include "core/flow/job_routes.h"

#include <stop_token>

namespace stallscope {

/// An all-to-all's load on the host links and pools of a generated Clos, in time linear in its ranks.
void countPairsOnClos(const Stage& stage, const JobRoutes& routes, ChannelTally& load,
                      const std::stop_token& stop);

} // namespace stallscope
