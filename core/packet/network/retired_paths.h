#pragma once

#include "core/packet/network/ports.h"

#include <span>
#include <unordered_map>

namespace stallscope {

/// The ports that each queue pair keeps its packets off. A sender probes a path as soon as it has lost a
/// packet there, so only one that is down stays retired, until a later probe gets through.
class RetiredPaths {
public:
    RetiredPaths(const RunState& run, const Ports& ports) : run_(run), ports_(ports) {}

    /// The queue pair has learnt that the port lost one of its packets.
    void noteLoss(QueuePairId id, PortId port);
    /// Sends the probes that are due, and gives whether any port stays retired.
    bool probe(QueuePairId id);
    bool isRetired(QueuePairId id, PortId port) const;

private:
    struct Retired {
        PortId port = 0;
        Ticks nextProbe{};
    };

    const RunState& run_;
    const Ports& ports_;
    std::unordered_map<QueuePairId, std::vector<Retired>> retired_;
};

} // namespace stallscope
