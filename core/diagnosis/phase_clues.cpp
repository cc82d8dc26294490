#include "core/base/format.h"
#include "core/diagnosis/clues.h"

#include <cmath>
#include <numeric>

namespace stallscope {
namespace {

/// Counters within this factor of each other count as the same.
constexpr double tolerance = 1.02;
/// Of links that tie as the busiest, this many are named.
constexpr std::size_t mostTies = 10;

/// One direction of a vertex's cables up, which routing can use in each other's stead.
struct Bundle {
    double bytes = 0;
    double busiest = 0;
    double mostFlows = 0;
};

/// Judges the ports of one phase by three times: that of the busiest as it is, with every link at its rate,
/// and with the load spread evenly too. What lies between them is the cost of faults, and of collisions.
class PhaseJudge {
public:
    PhaseJudge(const Observations& seen, const PhaseReading& phase, std::span<const double> upwardRates)
        : seen_(seen), phase_(phase), fabric_(*seen.fabric), upwardRates_(upwardRates),
          bundles_(2 * upwardRates.size()),
          late_(std::max(0.0, (phase.duration - phase.idealDuration).count())) {
        for (const PortReading& port : phase.ports) {
            Bundle& bundle = bundles_[bundleOf(port.channel)];
            bundle = {bundle.bytes + port.bytes, std::max<double>(bundle.busiest, port.busy),
                      std::max<double>(bundle.mostFlows, port.flows)};
            asItIs_ = std::max<double>(asItIs_, port.busy);
            if (seen.pathChoice != PathChoice::Spread && soundTime(port) > atRate_) {
                atRate_ = soundTime(port);
                flowsOnBusiest_ = port.flows;
            }
        }
        for (const PortReading& port : phase.ports) {
            even_ = std::max(even_, evenTime(port.channel));
        }
        atRate_ = std::max(atRate_, even_);
    }

    double late() const { return late_; }
    double rateShare(const PortReading& port) const { return soundTime(port) / port.busy; }
    bool isSlow(const PortReading& port) const { return rateShare(port) * tolerance < 1; }
    double costOfSlow(const PortReading& port) const { return std::clamp(port.busy - atRate_, 0.0, late_); }

    /// Of a link that carries nothing, since it is down or shunned.
    double costOfUnused(LinkId link) const {
        const VertexId lower = fabric_.links()[link].lower;
        const double busiest =
            std::max(bundles_[std::size_t{2} * lower].busiest, bundles_[std::size_t{2} * lower + 1].busiest);
        if (seen_.pathChoice == PathChoice::Spread) {
            return std::clamp(busiest - atRate_, 0.0, late_);
        }
        // Its flows have gone elsewhere. Counters do not say where, so one may be on the busiest link.
        const double neighbours =
            busiest * tolerance >= atRate_ ? atRate_ * rateOf(link) / upwardRates_[lower] : 0;
        return busiest > 0
                   ? std::min(collisionTime(), std::max(neighbours, atRate_ / std::max(1.0, flowsOnBusiest_)))
                   : 0;
    }

    /// True when flows that could pick it crowd its neighbours instead.
    bool wouldBePicked(LinkId link) const {
        return seen_.pathChoice == PathChoice::LeastLoaded &&
               fabric_.links()[link].lower >= fabric_.gpuCount() &&
               bundles_[std::size_t{2} * fabric_.links()[link].lower].mostFlows > 1.5;
    }

    double faultTime() const { return std::min(late_, asItIs_ - std::min(asItIs_, atRate_)); }
    double collisionTime() const {
        return atRate_ > even_ * tolerance ? std::min(late_ - faultTime(), atRate_ - even_) : 0;
    }
    double placementTime() const {
        const double beyond = even_ / phase_.resendFactor - phase_.idealDuration.count();
        return std::clamp(beyond, 0.0, std::max(0.0, late_ - faultTime() - collisionTime()));
    }
    bool collidesMost(const PortReading& port) const { return soundTime(port) * tolerance >= atRate_; }
    bool isCrowdedMost(const PortReading& port) const { return evenTime(port.channel) * tolerance >= even_; }
    double overNeighbours(const PortReading& port) const { return soundTime(port) / evenTime(port.channel); }

private:
    std::size_t bundleOf(ChannelId channel) const {
        return std::size_t{2} * fabric_.links()[linkOf(channel)].lower +
               (directionOf(channel) == Direction::Up ? 0 : 1);
    }
    double rateOf(LinkId link) const { return fabric_.links()[link].rate.bytesPerSecond(); }
    double soundTime(const PortReading& port) const { return port.bytes / rateOf(linkOf(port.channel)); }
    double evenTime(ChannelId channel) const {
        return bundles_[bundleOf(channel)].bytes / upwardRates_[bundleOf(channel) / 2];
    }

    const Observations& seen_;
    const PhaseReading& phase_;
    const Fabric& fabric_;
    std::span<const double> upwardRates_;
    std::vector<Bundle> bundles_;
    double late_;
    double asItIs_ = 0;
    double atRate_ = 0;
    double even_ = 0;
    double flowsOnBusiest_ = 1;
};

/// Sums what the phases hold against each link.
class LinkCharges {
public:
    explicit LinkCharges(const Fabric& fabric) : fabric_(fabric) {}

    /// The phase's `cost` counts once for a link, whichever way it is charged.
    template <typename Evidence>
    void add(LinkId link, Finding finding, const PhaseReading& phase, double cost, Evidence evidence) {
        Charge& charge = charges_[finding][link];
        const double inStep = cost * phase.passes;
        if (charge.phase != &phase) {
            charge.inPhase = 0;
            charge.phase = &phase;
            charge.suspect.share += cost > 0 ? phase.stepShare : 0;
        }
        if (charge.suspect.evidence.empty() || inStep > charge.suspect.cost.count()) {
            charge.suspect = {fabric_.linkName(link), finding, charge.suspect.share, charge.suspect.cost,
                              evidence()};
        }
        charge.suspect.cost += Seconds{std::max(0.0, inStep - charge.inPhase)};
        charge.inPhase = std::max(charge.inPhase, inStep);
    }

    std::map<LinkId, Suspect> of(Finding finding) {
        std::map<LinkId, Suspect> suspects;
        for (auto& [link, charge] : charges_[finding]) {
            charge.suspect.share =
                std::min(charge.suspect.cost.count() > 0 ? 1.0 : 0.0, charge.suspect.share);
            suspects.emplace(link, charge.suspect);
        }
        return suspects;
    }

private:
    struct Charge {
        Suspect suspect;
        const PhaseReading* phase = nullptr;
        double inPhase = 0;
    };

    const Fabric& fabric_;
    std::map<Finding, std::map<LinkId, Charge>> charges_;
};

std::string describeCollision(const PhaseJudge& judge, const PortReading& port) {
    constexpr double fewFlows = 16;
    return "runs at its full rate, but " +
           (port.flows <= fewFlows ? "the hash puts " + formatCount(std::round(port.flows), "flow") + " on it"
                                   : "the hash gives it " + formatPercent(judge.overNeighbours(port) - 1) +
                                         " more than its share");
}

void chargeBusyPorts(const Fabric& fabric, const PhaseJudge& judge, const PhaseReading& phase,
                     LinkCharges& charges) {
    std::size_t collisions = 0;
    std::size_t crowded = 0;
    for (const PortReading& port : phase.ports) {
        const LinkId link = linkOf(port.channel);
        if (judge.isSlow(port)) {
            charges.add(link, Finding::SlowLink, phase, judge.costOfSlow(port),
                        [&] { return "sends at " + formatPercent(judge.rateShare(port)) + " of its rate"; });
        } else if (judge.collisionTime() > 0 && judge.collidesMost(port) && collisions++ < mostTies) {
            charges.add(link, Finding::HashCollision, phase, judge.collisionTime(),
                        [&] { return describeCollision(judge, port); });
        } else if (judge.placementTime() > 0 && judge.isCrowdedMost(port) &&
                   fabric.links()[link].lower >= fabric.gpuCount() && crowded++ == 0) {
            charges.add(link, Finding::Placement, phase, judge.placementTime(), [] {
                return "is as full as its neighbours, since the job's ranks lie scattered over the fabric";
            });
        }
    }
}

void chargeUnusedLinks(const Observations& seen, const PhaseJudge& judge, const PhaseReading& phase,
                       const std::vector<bool>& isDown, LinkCharges& charges) {
    std::vector<bool> sendsUp(isDown.size());
    for (const PortReading& port : phase.ports) {
        sendsUp[linkOf(port.channel)] =
            sendsUp[linkOf(port.channel)] || directionOf(port.channel) == Direction::Up;
    }
    for (LinkId link = 0; link < isDown.size(); ++link) {
        if (isDown[link]) {
            charges.add(link, Finding::LinkDown, phase, judge.costOfUnused(link), [&] {
                return seen.pathChoice == PathChoice::Spread
                           ? "is down, and its neighbours carry its load"
                           : "is down, so its flows are hashed onto other links";
            });
        } else if (!sendsUp[link] && judge.wouldBePicked(link)) {
            charges.add(link, Finding::SlowLink, phase, judge.costOfUnused(link),
                        [] { return "is shunned by flows that share its neighbours instead"; });
        }
    }
}

void examineHosts(const Observations& seen, std::vector<Suspect>& suspects) {
    const std::uint32_t ranks = seen.timings.ranks();
    std::vector<double> costs(ranks);
    std::vector<double> delays(ranks);
    for (const PhaseReading& phase : seen.phases) {
        std::vector<float> usual = phase.inHost;
        std::erase(usual, 0);
        const double limit = quantileOf(usual, 0.25);
        const double slowest = std::ranges::max(phase.send);
        const double late = std::max(0.0, (phase.duration - phase.idealDuration).count());
        for (Rank rank = 0; rank < ranks; ++rank) {
            const double delay = phase.inHost[rank] > limit * tolerance ? phase.inHost[rank] - limit : 0;
            costs[rank] += phase.passes * std::clamp(delay - (slowest - phase.send[rank]), 0.0, late);
            delays[rank] += phase.passes * delay;
        }
    }
    std::vector<Rank> delayed(ranks);
    std::iota(delayed.begin(), delayed.end(), 0);
    std::erase_if(delayed, [&](Rank rank) { return delays[rank] == 0; });
    for (const auto& [name, members] : groupByNode(seen, delayed)) {
        const Rank worst = std::ranges::max(members, {}, [&](Rank rank) { return costs[rank]; });
        suspects.push_back({name, Finding::SlowHost, 1, Seconds{costs[worst]},
                            "holds its messages for " + formatDuration(Seconds{delays[worst]}) +
                                " a step longer than other hosts"});
    }
}

} // namespace

void examinePhases(const Observations& seen, Excess& excess, std::vector<Suspect>& suspects) {
    const Fabric& fabric = *seen.fabric;
    std::vector<double> upwardRates(fabric.vertices().size());
    for (const Link& link : fabric.links()) {
        upwardRates[link.lower] += link.rate.bytesPerSecond();
    }
    std::vector<bool> isDown(fabric.links().size());
    std::vector<bool> isUsed(fabric.links().size());
    for (const LinkReading& link : seen.links) {
        (link.isDown ? isDown : isUsed)[link.link] = true;
    }
    LinkCharges charges(fabric);
    Seconds collisions{};
    for (const PhaseReading& phase : seen.phases) {
        const PhaseJudge judge(seen, phase, upwardRates);
        chargeBusyPorts(fabric, judge, phase, charges);
        chargeUnusedLinks(seen, judge, phase, isDown, charges);
        excess.slowPhases += Seconds{phase.passes * judge.late()};
        collisions += Seconds{phase.passes * judge.collisionTime()};
        const double unexplained =
            judge.late() - judge.faultTime() - judge.collisionTime() - judge.placementTime();
        excess.resending += Seconds{phase.resendFactor > tolerance ? phase.passes * unexplained : 0};
    }
    addByVertex(fabric, charges.of(Finding::SlowLink), isUsed, suspects);
    addByVertex(fabric, charges.of(Finding::LinkDown), std::vector(isDown.size(), true), suspects);
    examineHosts(seen, suspects);

    const bool pathsChange = !seen.phases.empty() && seen.phases.front().stepShare < 1;
    excess.movingCollisions = pathsChange ? collisions : Seconds{};
    for (const Finding finding : {Finding::HashCollision, Finding::Placement}) {
        for (const auto& entry : charges.of(finding)) {
            if (!pathsChange || finding == Finding::Placement) {
                suspects.push_back(entry.second);
            }
        }
    }
}

} // namespace stallscope
