#include "core/flow/rates/link_layer.h"

#include "core/transport/loss_units.h"
#include "core/transport/thresholds.h"

#include <cmath>
#include <map>
#include <utility>

namespace stallscope {
namespace {

/// A fabric whose links all lose less of their rate counts as healthy, which is much quicker to route.
constexpr double negligibleSlowdown = 1e-5;

/// A replay is go-back-N on one link, so it costs the packet and the link's round trip.
double healthUnderReplays(const Link& link, double packetBytes, double loss) {
    double replays = 0;
    for (int replay = 0; replay < linkReplays; ++replay) {
        replays = loss * (1 + replays);
    }
    return 1 / (1 + replays * (1 + 2 * link.latency.count() * link.rate.bytesPerSecond() / packetBytes));
}

} // namespace

std::vector<Impairment> creditLimitsOf(const Fabric& fabric, const Scenario& scenario) {
    std::vector<Impairment> limits;
    if (!scenario.transport.credits) {
        return limits;
    }
    const Thresholds thresholds(scenario, fabric);
    const std::vector<PortThresholds> levels = thresholds.ofAllPorts();
    for (LinkId link = 0; thresholds.hasCredits && link < fabric.links().size(); ++link) {
        const double share = std::min(levels[portOf(link, Direction::Up)].rateUnderCredits(),
                                      levels[portOf(link, Direction::Down)].rateUnderCredits());
        if (share < 1) {
            limits.push_back({link, share, 0, fabric.links()[link].lower < fabric.gpuCount()});
        }
    }
    return limits;
}

std::vector<Impairment> withReplays(std::vector<Impairment> impairments, const Fabric& fabric,
                                    const Scenario& scenario) {
    if (!scenario.transport.linkRetry) {
        return impairments;
    }
    std::map<LinkId, double> lossy;
    for (Impairment& impairment : impairments) {
        if (impairment.loss > 0) {
            lossy[impairment.link] += (1 - lossy[impairment.link]) * std::exchange(impairment.loss, 0);
        }
    }
    const LossTrials onWire(scenario.loss.rate, scenario.loss.per, fecOf(scenario));
    const double background = onWire.packetLoss(scenario.transport).value;
    const double packetBytes = fullPacket(scenario.transport).bytes;
    for (LinkId id = 0; id < fabric.links().size(); ++id) {
        const Link& link = fabric.links()[id];
        const double usual = onWire.isOnEachLink() || link.lower < fabric.gpuCount() ? background : 0;
        const auto own = lossy.find(id);
        const double loss = own == lossy.end() ? usual : usual + (1 - usual) * own->second;
        if (const double health = healthUnderReplays(link, packetBytes, loss);
            health < 1 - negligibleSlowdown || own != lossy.end()) {
            // The loss rate's own remainder is counted with every packet.
            impairments.push_back(
                {id, health, std::pow(loss, linkReplays + 1) - std::pow(usual, linkReplays + 1)});
        }
    }
    return impairments;
}

} // namespace stallscope
