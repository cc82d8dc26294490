#pragma once

#include "core/fabric/fabric.h"

namespace stallscope {

/// The maximum flow from the lower half of the GPUs to the upper half, over the scale-out fabric.
DataRate bisectionBandwidth(const Fabric& fabric);

} // namespace stallscope
