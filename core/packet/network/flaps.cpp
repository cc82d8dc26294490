#include "core/packet/network/flaps.h"

#include "core/run/flapping_links.h"

namespace stallscope {

Flaps::Flaps(RunState& run, Ports& ports, Forwarding& forwarding, std::span<const PlacedFault> faults)
    : run_(run), ports_(ports), forwarding_(forwarding) {
    const FlappingLinks flapping(run.network, faults, run.scenario);
    for (const PlacedFault& fault : faults) {
        if (fault.spec.kind == FaultKind::FlappingOptic) {
            const auto index = static_cast<std::uint32_t>(flaps_.size());
            const LinkFlap& times = flapping.flaps()[index];
            flaps_.push_back({&fault, toTicks(Seconds{times.rerouteTime}),
                              RandomStream(run.key / Purpose::Completion / index)});
            awaitNext(index);
        }
    }
}

void Flaps::awaitNext(std::uint32_t index) {
    Flap& flap = flaps_[index];
    if (const double perHour = flap.fault->spec.flapsPerHour; perHour > 0) {
        run_.events.after(toTicks(Seconds{flap.random.exponential() * 3600 / perHour}), EventKind::Flap,
                          index);
    }
}

void Flaps::advance(std::uint32_t index) {
    Flap& flap = flaps_[index];
    const FaultSpec& spec = flap.fault->spec;
    if (flap.state == State::BlackHoled && flap.blackHoleTime < toTicks(spec.outage)) {
        flap.state = State::Avoided;
        forwarding_.setAvoided(flap.fault->links, true);
        run_.events.after(toTicks(spec.outage) - flap.blackHoleTime, EventKind::Flap, index);
        return;
    }
    if (flap.state == State::Avoided) {
        forwarding_.setAvoided(flap.fault->links, false);
    }
    flap.state = flap.state == State::Up ? State::BlackHoled : State::Up;
    for (const LinkId link : flap.fault->links) {
        ports_.setBlackHoled(link, flap.state == State::BlackHoled);
    }
    if (flap.state == State::BlackHoled) {
        run_.events.after(flap.blackHoleTime, EventKind::Flap, index);
    } else {
        awaitNext(index);
    }
}

} // namespace stallscope
