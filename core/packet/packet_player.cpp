#include "core/packet/packet_player.h"

#include "core/base/cancellation.h"
#include "core/packet/simulation.h"

namespace stallscope {

PacketPlayer::PacketPlayer(const Experiment& experiment, const std::stop_token& stop)
    : experiment_(experiment) {
    for (const CompiledJob& job : experiment.jobs) {
        std::vector<HopGraph>& graphs = graphs_.emplace_back();
        for (const Stage& stage : job.plan.stages) {
            throwIfStopped(stop);
            graphs.emplace_back(stage, job.layout);
        }
    }
}

PacketRun PacketPlayer::play(int run, const PacketHooks& hooks, const std::stop_token& stop) const {
    return Simulation(experiment_, graphs_, run, stop).play(hooks);
}

} // namespace stallscope
