#pragma once

#include "core/flow/rates/phase_timing.h"
#include "core/workload/plan.h"

namespace stallscope {

class AllToAllKernel {
public:
    /// With more losses of one kind than this, only the worst pair's are drawn.
    static constexpr double maxListedEvents = 2048;

    explicit AllToAllKernel(double listedEvents = maxListedEvents) : listedEvents_(listedEvents) {}

    /// Moves the clock of each group's ranks on to its last arrival. Gives the number of losses.
    double simulate(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw,
                    std::span<double> clock);
    bool drawsWorstPairOnly(const PhaseTiming& timing) const {
        return !std::ranges::all_of(timing.stalls, [this](const StallMap& map) { return listsEvents(map); });
    }

private:
    bool listsEvents(const StallMap& map) const { return map.drawCost() <= listedEvents_; }
    void addListed(const Phase& phase, const PhaseTiming& timing, std::span<const double> clock,
                   RandomKey key);
    void addWorstPair(const Phase& phase, const PhaseTiming& timing, const StallMap& map,
                      RandomStream& random);

    struct GroupTimes {
        double meanStart = 0;
        double latestStart = 0;
        /// What resending adds to the average pair, which slows the whole group.
        double resending = 0;
        /// When the last stalled pair has sent.
        double straggler = 0;
    };

    double listedEvents_;
    std::vector<StallEvent> events_;
    std::vector<GroupTimes> groups_;
};

/// A listed connection stands for many pairs. This picks the one that an event hits.
inline RandomKey pairKeyOf(RandomKey drawKey, const StallEvent& event) {
    return drawKey / event.connection / static_cast<std::uint64_t>(event.message);
}

} // namespace stallscope
