#include "core/packet/jobs/job_driver.h"

#include "core/base/algorithms.h"
#include <algorithm>
#include <numeric>

namespace stallscope {

double WiredJob::losses(ConnectionId first, std::size_t count) const {
    const std::span own = lossesByConnection.subspan(first, count);
    return std::accumulate(own.begin(), own.end(), 0.0);
}

double WiredJob::losses() const {
    return graphs.empty()
               ? 0
               : losses(firstConnections.front(),
                        firstConnections.back() - firstConnections.front() + graphs.back().hops.size());
}

void WiredJob::drawFactors(RandomKey stepKey, Rank first, std::span<double> factors) const {
    compiled->jitter.draw(stepKey / Purpose::Jitter, factors);
    for (auto fault = std::ranges::lower_bound(faults, first, {}, &RankFault::rank);
         fault != faults.end() && fault->rank < first + factors.size(); ++fault) {
        factors[fault->rank - first] *= fault->spec->kind == FaultKind::SlowGpu ? fault->spec->factor : 1;
    }
}

Ticks WiredJob::drawHostStall(RandomKey stepKey, Rank rank) const {
    Seconds hostStall{};
    RandomStream random(stepKey / Purpose::Faults / rank);
    for (const RankFault& fault : itemsWith(faults, &RankFault::rank, rank)) {
        if (fault.spec->kind == FaultKind::LateProcess && random.uniform() < fault.spec->chance.value) {
            hostStall += fault.spec->hostStall;
        }
    }
    return toTicks(hostStall);
}

} // namespace stallscope
