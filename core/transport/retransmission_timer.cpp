#include "core/transport/retransmission_timer.h"

#include "core/base/format.h"
#include "core/transport/wire.h"

#include <cmath>

namespace stallscope {
namespace {

RetransmissionTimer timerFrom(Seconds first, const TransportSpec& transport) {
    return {first, transport.backsOff ? Seconds{transport.maxTimeout} : first, transport.retries};
}

} // namespace

RetransmissionTimer::RetransmissionTimer(Seconds first, Seconds longest, int retries)
    : first_(first), longest_(std::max(first, longest)), retries_(retries) {
    // NCCL's 4.295 s is as good as the 4.3 s that stands for it.
    constexpr double asLong = 0.99;
    for (Seconds wait = first; wait < asLong * longest_; wait *= 2) {
        ++doublings_;
    }
    longest_ = std::min(longest_, first * std::exp2(doublings_));
}

RetransmissionTimer RetransmissionTimer::ofPackets(const TransportSpec& transport) {
    return timerFrom(packetTimeout(transport), transport);
}

RetransmissionTimer RetransmissionTimer::ofOperations(const TransportSpec& transport) {
    return timerFrom(transport.timeout, transport);
}

Seconds RetransmissionTimer::timeOf(double timeouts) const {
    const double doubling = std::min<double>(timeouts, doublings_);
    return first_ * (std::exp2(doubling) - 1) + longest_ * (timeouts - doubling);
}

Seconds RetransmissionTimer::retryAfter(Seconds outage) const {
    const Seconds doubling = timeOf(doublings_);
    return timeOf(outage <= doubling ? std::ceil(std::log2(outage / first_ + 1))
                                     : doublings_ + std::ceil((outage - doubling) / longest_));
}

std::string RetransmissionTimer::describe() const {
    const std::string first = formatDuration(first_);
    const std::string longest = formatDuration(longest_);
    return first == longest ? "a fixed timeout of " + first
                            : "a timeout of " + first + " that backs off to " + longest;
}

RetransmissionTimer lossTimerOf(const Scenario& scenario) {
    return scenario.loss.per == LossUnit::Operation ? RetransmissionTimer::ofOperations(scenario.transport)
                                                    : RetransmissionTimer::ofPackets(scenario.transport);
}

std::string describeTimers(const Scenario& scenario) {
    const std::string packets = RetransmissionTimer::ofPackets(scenario.transport).describe();
    const RetransmissionTimer operations = RetransmissionTimer::ofOperations(scenario.transport);
    return packets + (packets == operations.describe()
                          ? ""
                          : " (" + formatDuration(operations.first()) + " for an operation)");
}

} // namespace stallscope
