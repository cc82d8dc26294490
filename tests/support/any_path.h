#pragma once

#include "tests/support/properties.h"

#include "core/fabric/network.h"

namespace stallscope::test {

inline std::vector<Share> anyPath(int channels) {
    std::vector<Share> path;
    for (int hop = anyOf(1, 3); hop > 0; --hop) {
        path.push_back(
            {static_cast<ChannelId>(anyOf(0, channels - 1)), 1.0F / static_cast<float>(anyOf(1, 2))});
    }
    return path;
}

} // namespace stallscope::test
