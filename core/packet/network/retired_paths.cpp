#include "core/packet/network/retired_paths.h"

#include <algorithm>

namespace stallscope {

void RetiredPaths::noteLoss(QueuePairId id, PortId port) {
    if (port != noId && ports_[port].blackHoles > 0 && !isRetired(id, port)) {
        retired_[id].push_back({port, run_.now() + toTicks(run_.scenario.transport.probeInterval)});
    }
}

bool RetiredPaths::probe(QueuePairId id) {
    const auto own = retired_.find(id);
    if (own == retired_.end()) {
        return false;
    }
    std::erase_if(own->second, [&](const Retired& path) {
        return path.nextProbe <= run_.now() && ports_[path.port].blackHoles == 0;
    });
    for (Retired& path : own->second) {
        if (path.nextProbe <= run_.now()) {
            path.nextProbe = run_.now() + toTicks(run_.scenario.transport.probeInterval);
        }
    }
    if (own->second.empty()) {
        retired_.erase(own);
        return false;
    }
    return true;
}

bool RetiredPaths::isRetired(QueuePairId id, PortId port) const {
    const auto own = retired_.find(id);
    return own != retired_.end() && std::ranges::count(own->second, port, &Retired::port) > 0;
}

} // namespace stallscope
