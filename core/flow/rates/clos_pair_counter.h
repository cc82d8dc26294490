#pragma once

#include "core/fabric/port_tally.h"
#include "core/run/job_routes.h"

#include <stop_token>

namespace stallscope {

/// An all-to-all's load on the host links and pools of a generated Clos, in time linear in its ranks.
void countPairsOnClos(const Phase& phase, const JobRoutes& routes, PortTally& load,
                      const std::stop_token& stop);

} // namespace stallscope
