#include "core/base/algorithms.h"

#include "core/base/ids.h"

#include <boost/pending/disjoint_sets.hpp>

namespace stallscope {

std::vector<std::uint32_t> connectedParts(std::size_t count,
                                          std::span<const std::pair<std::uint32_t, std::uint32_t>> joins) {
    boost::disjoint_sets_with_storage<> sets(count);
    for (const auto& [one, other] : joins) {
        sets.union_set(std::size_t{one}, std::size_t{other});
    }
    std::vector<std::uint32_t> partOfRoot(count, noId);
    std::vector<std::uint32_t> parts;
    std::uint32_t found = 0;
    for (std::size_t item = 0; item < count; ++item) {
        std::uint32_t& part = partOfRoot[sets.find_set(item)];
        part = part == noId ? found++ : part;
        parts.push_back(part);
    }
    return parts;
}

} // namespace stallscope
