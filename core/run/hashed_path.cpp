#include "core/run/hashed_path.h"

#include <algorithm>

namespace stallscope {

std::vector<PortId> takeHashedPath(const Fabric& fabric, std::span<Share> shares, PortId first,
                                   float fraction) {
    // Less is what rounding has left of a path that was taken.
    constexpr float leastFraction = 1e-5F;
    std::vector<PortId> path{first};
    while (fabric.headOf(path.back()) >= fabric.gpuCount()) {
        const auto next = std::ranges::find_if(shares, [&](const Share& share) {
            return share.fraction > leastFraction && fabric.tailOf(share.port) == fabric.headOf(path.back());
        });
        if (next == shares.end()) {
            break;
        }
        next->fraction -= fraction;
        path.push_back(next->port);
    }
    return path;
}

} // namespace stallscope
