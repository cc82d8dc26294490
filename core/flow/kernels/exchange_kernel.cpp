#include "core/flow/kernels/exchange_kernel.h"

#include "core/flow/kernels/message_stalls.h"

#include <algorithm>

namespace stallscope {

double ExchangeKernel::simulate(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw,
                                std::span<double> clock) {
    events_.clear();
    const double losses = drawStalls(timing.stalls, draw, events_);
    sortByMessage(events_, phase.connections.size());

    const std::size_t count = phase.connections.size();
    queueStart_.assign(count, std::numeric_limits<double>::infinity());
    for (std::size_t index = 0; index < count; ++index) {
        double& start = queueStart_[timing.connections[index].queue];
        start = std::min(start, clock[phase.connections[index].from]);
    }
    sent_.resize(count);
    std::span<const StallEvent> pending = events_;
    for (std::size_t index = 0; index < count; ++index) {
        const ConnectionTiming& message = timing.connections[index];
        const double start = clock[phase.connections[index].from];
        double sent = finishOfMessage(message, queueStart_[message.queue], start, {});
        if (!pending.empty() && pending.front().connection == index) {
            const std::span<const StallEvent> own = firstMessageOf(pending);
            sent = finishOfMessage(message, queueStart_[message.queue], start, own);
            pending = pending.subspan(own.size());
        }
        sent_[index] = std::max(sent, start + timing.roundTime);
    }
    for (std::size_t index = 0; index < count; ++index) {
        const Connection& connection = phase.connections[index];
        clock[connection.from] = std::max(clock[connection.from], sent_[index]);
        clock[connection.to] =
            std::max(clock[connection.to], sent_[index] + timing.connections[index].latency);
    }
    return losses;
}

} // namespace stallscope
