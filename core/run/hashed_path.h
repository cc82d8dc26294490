#pragma once

#include "core/fabric/network.h"

#include <span>
#include <vector>

namespace stallscope {

/// Follows one of a connection's hashed paths from a NIC's port to the receiver, and takes its `fraction` off
/// the connection's shares, so that the next call finds another.
std::vector<PortId> takeHashedPath(const Fabric& fabric, std::span<Share> shares, PortId first,
                                   float fraction);

} // namespace stallscope
