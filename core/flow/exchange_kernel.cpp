#include "core/flow/exchange_kernel.h"

#include "core/flow/stalls.h"

#include <algorithm>

namespace stallscope {

double ExchangeKernel::play(const Stage& stage, const StageTiming& timing, const MishapDraw& draw,
                            std::span<double> clock) {
    events_.clear();
    const double losses = drawMishaps(timing.mishaps, draw, events_);
    sortByMessage(events_, stage.connections.size());

    const std::size_t count = stage.connections.size();
    queueStart_.assign(count, std::numeric_limits<double>::infinity());
    for (std::size_t index = 0; index < count; ++index) {
        double& start = queueStart_[timing.connections[index].queue];
        start = std::min(start, clock[stage.connections[index].from]);
    }
    sent_.resize(count);
    std::span<const MishapEvent> pending = events_;
    for (std::size_t index = 0; index < count; ++index) {
        const ConnectionTiming& message = timing.connections[index];
        const double start = clock[stage.connections[index].from];
        double sent = finishOfMessage(message, queueStart_[message.queue], start, {});
        if (!pending.empty() && pending.front().connection == index) {
            const std::span<const MishapEvent> own = firstMessageOf(pending);
            sent = finishOfMessage(message, queueStart_[message.queue], start, own);
            pending = pending.subspan(own.size());
        }
        sent_[index] = std::max(sent, start + timing.roundTime);
    }
    for (std::size_t index = 0; index < count; ++index) {
        const Connection& connection = stage.connections[index];
        clock[connection.from] = std::max(clock[connection.from], sent_[index]);
        clock[connection.to] =
            std::max(clock[connection.to], sent_[index] + timing.connections[index].latency);
    }
    return losses;
}

} // namespace stallscope
