#pragma once

#include "core/imports/topology/cabling.h"

namespace stallscope {

/// By element, the others that its cables lead to, in ascending order and each once.
using Neighbours = std::vector<std::vector<std::uint32_t>>;

Neighbours neighboursIn(const Cabling& cabling);

/// By element: 0 for an endpoint, 1 for a leaf, 2 for a spine, and 3 for a core or anything above it.
std::vector<int> findTiers(const Cabling& cabling, const Neighbours& neighbours);

} // namespace stallscope
