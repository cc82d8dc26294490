#pragma once

#include "tests/support/properties.h"

#include "core/fabric/network.h"

namespace stallscope::test {

inline std::vector<Share> anyPath(int ports) {
    std::vector<Share> path;
    for (int hop = anyOf(1, 3); hop > 0; --hop) {
        path.push_back({static_cast<PortId>(anyOf(0, ports - 1)), 1.0F / static_cast<float>(anyOf(1, 2))});
    }
    return path;
}

} // namespace stallscope::test
