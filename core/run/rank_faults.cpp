#include "core/run/rank_faults.h"

#include <algorithm>
#include <unordered_map>

namespace stallscope {

std::vector<RankFault> faultsOfRanks(std::span<const PlacedFault> faults, std::span<const GpuId> gpus) {
    std::unordered_multimap<GpuId, const FaultSpec*> faultsAt;
    for (const PlacedFault& fault : faults) {
        for (const GpuId gpu : fault.gpus) {
            faultsAt.emplace(gpu, &fault.spec);
        }
    }
    std::vector<RankFault> found;
    for (Rank rank = 0; !faultsAt.empty() && rank < gpus.size(); ++rank) {
        const auto own = faultsAt.equal_range(gpus[rank]);
        std::for_each(own.first, own.second, [&](const auto& entry) {
            found.push_back({rank, entry.second});
        });
    }
    // The faults lie in one array, so this is their order in the scenario.
    std::ranges::sort(found, {}, [](const RankFault& fault) { return std::pair(fault.rank, fault.spec); });
    return found;
}

std::vector<float> hostDelaysOf(std::span<const RankFault> faults, std::size_t ranks) {
    std::vector<float> delays;
    for (const RankFault& fault : faults) {
        if (fault.spec->kind == FaultKind::HostDelay) {
            delays.resize(ranks);
            delays[fault.rank] += static_cast<float>(Seconds{fault.spec->delay}.count());
        }
    }
    return delays;
}

} // namespace stallscope
