#include "core/study/analysis/link_recovery.h"

#include "core/base/format.h"
#include "core/run/flapping_links.h"
#include "core/run/impairments.h"
#include "core/transport/loss_units.h"

namespace stallscope {

double replaysPerStep(const Result& result) {
    const Scenario& scenario = result.scenario;
    if (!scenario.transport.linkRetry) {
        return 0;
    }
    const Fabric& fabric = *result.fabric;
    const double packet = fullPacket(scenario.transport).bytes;
    const auto packetsOn = [&](LinkId link, Direction direction) {
        return result.loads->of(link, direction).bytesPerStep / packet;
    };
    const LossTrials onWire(scenario.loss.rate, scenario.loss.per, fecOf(scenario));
    double packets = 0;
    for (LinkId link = 0; link < fabric.links().size(); ++link) {
        const bool isLast = fabric.links()[link].lower < fabric.gpuCount();
        packets += (onWire.isOnEachLink() ? packetsOn(link, Direction::Up) : 0) +
                   (onWire.isOnEachLink() || isLast ? packetsOn(link, Direction::Down) : 0);
    }
    double replays = packets * onWire.packetLoss(scenario.transport).value;
    for (const Impairment& own : impairmentsOf(*result.faults, scenario)) {
        replays += own.loss * (packetsOn(own.link, Direction::Up) + packetsOn(own.link, Direction::Down));
    }
    return replays;
}

std::string describeRecovery(const PlacedFault& fault, const Fabric& fabric, const Scenario& scenario) {
    if (fault.spec.kind != FaultKind::FlappingOptic) {
        return fault.spec.kind == FaultKind::LossyLink && scenario.transport.linkRetry ? "link retry" : "";
    }
    const LinkFlap flap = flapOf(fault, fabric, scenario, [](LinkId) { return true; });
    if (flap.end == FlapEnd::LinkReturns) {
        return "";
    }
    return std::string(nameOf(flap.end)) +
           (flap.blackHoleTime > 0 ? " in " + formatDuration(Seconds{flap.blackHoleTime}) : " at once");
}

} // namespace stallscope
