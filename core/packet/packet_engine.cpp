#include "core/packet/packet_engine.h"

#include "core/base/cancellation.h"
#include "core/packet/simulation.h"

namespace stallscope {

PacketEngine::PacketEngine(const Experiment& experiment, const std::stop_token& stop)
    : experiment_(experiment) {
    for (const CompiledJob& job : experiment.jobs) {
        std::vector<HopGraph>& graphs = graphs_.emplace_back();
        for (const Phase& phase : job.plan.phases) {
            throwIfStopped(stop);
            graphs.emplace_back(phase, job.layout);
        }
    }
}

PacketRun PacketEngine::simulate(int run, const PacketHooks& hooks, const std::stop_token& stop) const {
    return Simulation(experiment_, graphs_, run, stop).simulate(hooks);
}

} // namespace stallscope
