#pragma once

#include "core/run/job_routes.h"

namespace stallscope {

/// For a connection that has no path. The message says why, and lists the GPUs that are cut off.
[[noreturn]] void throwUnreachable(const JobRoutes& routes, const Connection& connection);

} // namespace stallscope
