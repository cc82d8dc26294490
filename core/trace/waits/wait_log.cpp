#include "core/trace/waits/wait_log.h"

namespace stallscope {

Blame WaitLog::addLoss(const Loss& loss) {
    losses.push_back(loss);
    return {RankState::WaitingForLoss, static_cast<std::uint32_t>(losses.size() - 1)};
}

void WaitLog::stretch(const Size& since, double start, double end, double newEnd) {
    const double factor = end > start ? std::max(0.0, newEnd - start) / (end - start) : 1;
    const auto moved = [&](double time) { return time > start ? start + (time - start) * factor : time; };
    const auto move = [&](float& time) { time = static_cast<float>(moved(time)); };
    for (Entry& entry : std::span(entries).subspan(since.entries)) {
        move(entry.begin);
        move(entry.end);
    }
    for (Loss& loss : std::span(losses).subspan(since.losses)) {
        loss.delay = moved(loss.time + loss.delay) - moved(loss.time);
        loss.time = moved(loss.time);
    }
    for (Flow& flow : std::span(flows).subspan(since.flows)) {
        for (auto& span : flow.sending) {
            move(span.first);
            move(span.second);
        }
    }
}

} // namespace stallscope
