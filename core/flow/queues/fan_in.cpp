#include "core/flow/queues/fan_in.h"

#include "core/base/rounding.h"
#include "core/transport/wire.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

/// Near 1, what counts is how far from it.
double roundedShare(double share) {
    return share > 1 ? onLogGrid(share, 8) : share > 0.5 ? 1 - onLogGrid(1 - share, 3) : onLogGrid(share, 8);
}

/// The ports over which the queue pairs come into a switch.
double feedingPorts(const FanIn& fanIn, const QueueSetting& setting) {
    return std::clamp(fanIn.queuePairs, 1.0, chooseSwitches(setting.scenario.fabric).radix / 2.0);
}

} // namespace

FanIn FanIn::rounded() const {
    FanIn result = *this;
    result.queuePairs = std::max(1.0, std::round(queuePairs < 12 ? queuePairs : onLogGrid(queuePairs, 6)));
    result.mostUnderWay = mostUnderWay < messages ? onLogGrid(mostUnderWay, 1) : messages;
    result.links = onLogGrid(links * result.queuePairs / queuePairs, 64);
    result.likeQueues = onLogGrid(likeQueues, 2);
    for (const auto share : {&FanIn::nicShare, &FanIn::paceShare, &FanIn::soloShare}) {
        result.*share = roundedShare(this->*share);
    }
    return result;
}

bool FanIn::needsSimulating(const QueueSetting& setting) const {
    const Thresholds& thresholds = setting.thresholds;
    // TCP's window grows until a buffer overflows.
    const double inWindow = setting.scenario.protocol() == Protocol::Tcp ? bytes : window * packetBytes;
    const double excess = std::max(0.0, 1 - std::max(nicShare, paceShare));
    const double waiting =
        queuePairs / links * std::min({bytes * excess, bytes / messages * mostUnderWay, inWindow});
    const double free = std::max(0.0, buffer - waiting * likeQueues);
    const double room = thresholds.pauses
                            ? thresholds.xoff(thresholds, free) * feedingPorts(*this, setting) / likeQueues
                            : free;
    return waiting > std::min(markFrom, room) ||
           roundTrip + waiting / capacity > packetTimeout(setting.scenario.transport).count();
}

QueueSample FanIn::sample(const QueueSetting& setting) const {
    const double count = std::min(queuePairs, maxSampledPairs);
    const double packets = std::max(1.0, std::round(bytes / packetBytes));
    const double inMessage = packets / messages;
    // The sample's queue pairs on each feeding port, and what they count for there. It also carries what
    // waits in the switch's other queues.
    const double onPort = sharesNics ? count : 1;
    const double feeding = queuePairs / feedingPorts(*this, setting) * likeQueues / links;
    QueueSample result{.traffics = {{}},
                       .ports = {{.capacity = capacity,
                                  .hop = 1,
                                  .tail = 0,
                                  .likeQueues = likeQueues,
                                  .levels = {markFrom, markAll, setting.thresholds.steepestMarkChance}}},
                       .buffers = {buffer}};
    for (std::uint32_t index = 0; index < static_cast<std::uint32_t>(count); ++index) {
        if (index == 0 || !sharesNics) {
            result.ports.push_back(
                {.id = index + 1,
                 .capacity = feeding * bytes / (nicShare * portTime()),
                 .head = 0,
                 .levels = setting.thresholds,
                 .pauseLoop = setting.pauseLoopOf(setting.thresholds, setting.scenario.fabric.linkLatency)});
        }
        result.hops.push_back({result.ports.back().id, feeding / onPort});
        result.hops.push_back({0, queuePairs / count / links});
        QueueSample::QueuePair& pair =
            result.pairs.emplace_back(QueueSample::QueuePair{.firstHop = 2 * index,
                                                             .hopCount = 2,
                                                             .packetBytes = bytes / packets,
                                                             .roundTrip = roundTrip,
                                                             .packets = packets,
                                                             .messagePackets = inMessage,
                                                             .window = window,
                                                             .mostUnderWay = inMessage * mostUnderWay});
        if (messages > 1) {
            pair.pace = packets / (paceShare * portTime());
            pair.maxRate = packets / (soloShare * portTime());
        }
    }
    return result;
}

} // namespace stallscope
