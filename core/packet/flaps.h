#pragma once

#include "core/fabric/faults.h"
#include "core/packet/forwarding.h"

#include <span>
#include <vector>

namespace stallscope {

/// Flapping links go dark at random times, are routed round where that is possible, and come back.
class Flaps {
public:
    /// The faults must outlive it.
    Flaps(RunState& run, Ports& ports, Forwarding& forwarding, std::span<const PlacedFault> faults);

    /// Takes a flap on to its next phase.
    void advance(std::uint32_t index);

private:
    enum class Phase : std::uint8_t { Up, Dark, Avoided };
    struct Flap {
        const PlacedFault* fault = nullptr;
        bool isRoutedRound = false;
        RandomStream random;
        Phase phase = Phase::Up;
    };

    void awaitNext(std::uint32_t index);

    RunState& run_;
    Ports& ports_;
    Forwarding& forwarding_;
    std::vector<Flap> flaps_;
};

} // namespace stallscope
