#pragma once

#include "core/flow/stage_timing.h"
#include "core/workload/plan.h"

namespace stallscope {

class AllToAllKernel {
public:
    /// With more losses of one kind than this, only the unluckiest pair's are drawn.
    static constexpr double mostListedEvents = 2048;

    explicit AllToAllKernel(double listedEvents = mostListedEvents) : listedEvents_(listedEvents) {}

    /// Moves the clock of each group's ranks on to its last arrival. Gives the number of losses.
    double play(const Stage& stage, const StageTiming& timing, const MishapDraw& draw,
                std::span<double> clock);

private:
    void addListed(const Stage& stage, const StageTiming& timing, std::span<const double> clock,
                   RandomKey key);
    void addUnluckiest(const Stage& stage, const StageTiming& timing, const MishapMap& map,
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
    std::vector<MishapEvent> events_;
    std::vector<GroupTimes> groups_;
};

/// A listed connection stands for many pairs. This picks the one that an event strikes.
inline RandomKey pairKeyOf(RandomKey drawKey, const MishapEvent& event) {
    return drawKey / event.connection / static_cast<std::uint64_t>(event.message);
}

} // namespace stallscope
