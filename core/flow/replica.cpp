#include "core/flow/replica.h"

#include "core/base/statistics.h"
#include "core/workload/job_plan.h"

#include <cmath>
#include <utility>

namespace stallscope {
namespace {

/// A transfer that others would starve still creeps on, so that its time stays finite.
constexpr double leastSpeed = 1e-3;

} // namespace

Replica::Replica(const Serving& serving, std::uint32_t index)
    : serving_(&serving), spec_(&serving.experiment.scenario.jobs[serving.job]),
      size_(Replicas(spec_->inference, serving.experiment.jobs[serving.job].layout.ranks()).size),
      compute_(Seconds{spec_->compute}.count()),
      upsets_(serving.experiment.scenario.transport, 1 / spec_->inference.requestsPerSecond) {
    const Rank first = index * size_;
    const auto& faults = serving.timing.faults;
    Rank lastSlow = noId;
    for (auto fault = std::ranges::lower_bound(faults, first, {}, &RankFault::rank);
         fault != faults.end() && fault->rank < first + size_; ++fault) {
        if (fault->spec->kind == FaultKind::SlowGpu) {
            slowFactors_.resize(
                slowFactors_.size() + (std::exchange(lastSlow, fault->rank) == fault->rank ? 0 : 1), 1);
            slowFactors_.back() *= fault->spec->factor;
            slowest_ = std::max(slowest_, slowFactors_.back());
        } else if (fault->spec->kind == FaultKind::LateProcess) {
            upsets_.addPause(0, *fault->spec);
            meanPause_ += fault->spec->chance.value * Seconds{fault->spec->pause}.count();
        }
    }
    if (serving.timing.stages.empty()) {
        return;
    }

    // Connection r is rank r's, and one that crosses the fabric has a flow of its own.
    const StageTiming& stage = serving.timing.stages.front();
    double besideWire = 0;
    for (Rank rank = first; rank < first + size_; ++rank) {
        const ConnectionTiming& own = stage.connections[rank];
        transferTime_ = std::max<double>(transferTime_, own.solo + own.latency);
        if (stage.flowOf[rank] == noId) {
            continue;
        }
        const Flow& flow = stage.traffic.flows[stage.flowOf[rank]];
        const std::span<const Share> shares = stage.traffic.sharesOf(flow);
        shares_ = {shares_.empty() ? shares.data() : shares_.data(), shares.data() + shares.size()};
        double alone = 0;
        for (const Share& share : shares) {
            auto use = std::ranges::find(uses_, share.channel, &Use::channel);
            use = use == uses_.end() ? uses_.insert(use, {share.channel}) : use;
            use->bytes += flow.bytes * share.fraction;
            use->weight += flow.weight * spec_->weight * share.fraction;
            alone =
                std::max(alone, flow.bytes * share.fraction / serving.network.capacities()[share.channel]);
        }
        besideWire = std::max(besideWire, own.solo + own.latency - alone);
    }
    wireTime_ = wireTime([](const Use& /*use*/, double capacity) { return capacity; });
    transferTime_ = std::max(transferTime_, wireTime_ + besideWire);
    for (std::size_t kind = 0; kind < lossKinds; ++kind) {
        sites_[kind] = stage.mishaps[kind].sitesOn(first, size_);
    }
}

template <typename Rate>
double Replica::wireTime(Rate rateOf) const {
    double time = 0;
    for (const Use& use : uses_) {
        const double capacity = serving_->network.capacities()[use.channel];
        time = std::max(time, use.bytes / std::max(rateOf(use, capacity), leastSpeed * capacity));
    }
    return time;
}

double Replica::usualService() const {
    double time = quietService() + meanPause_;
    for (const std::span<const MishapSite> sites : sites_) {
        for (const MishapSite& site : sites) {
            time += site.setback.meanDelay();
        }
    }
    return time;
}

double Replica::lossHazard() const {
    double hazard = upsets_.lossHazard();
    for (const std::span<const MishapSite> sites : sites_) {
        for (const MishapSite& site : sites) {
            hazard -= site.setback.trials * std::log1p(-site.setback.chance);
        }
    }
    return hazard;
}

double Replica::fatalHazard() const {
    const int tries = serving_->experiment.scenario.transport.retries + 1;
    double hazard = upsets_.fatalHazard();
    for (const std::span<const MishapSite> sites : sites_) {
        for (const MishapSite& site : sites) {
            hazard -= site.setback.trials * std::log1p(-std::pow(site.setback.chance, tries));
        }
    }
    return hazard;
}

void Replica::addFlaps(const FlappingLinks& flapping) {
    std::vector<Upsets::Flap> flaps(flapping.flaps().begin(), flapping.flaps().end());
    flapping.addUse(shares_, wireTime_ * spec_->inference.requestsPerSecond, flaps);
    for (const Upsets::Flap& flap : flaps) {
        upsets_.addFlap(flap);
    }
}

void Replica::shareWith(const ChannelTally& meanLoad) {
    const double ownRate = std::min(spec_->inference.requestsPerSecond, 1 / quietService());
    const double shared = wireTime([&](const Use& use, double capacity) {
        return capacity - std::max(0.0, meanLoad[use.channel] - ownRate * use.bytes);
    });
    crowding_ = wireTime_ > 0 ? shared / wireTime_ : 1;
}

double Replica::speedBeside(const JobSpec& other, const ChannelTally& weights,
                            const ChannelTally& used) const {
    const double slowed = wireTime([&](const Use& use, double capacity) {
        const double free = capacity - used[use.channel];
        if (spec_->priority != other.priority) {
            return spec_->priority > other.priority ? capacity : free;
        }
        return std::max(free, capacity * use.weight / (use.weight + weights[use.channel] * other.weight));
    });
    return slowed > 0 ? std::min(1.0, wireTime_ / slowed) : 1;
}

double Replica::Bursts::stretch(double work, double phase) const {
    // Counted from the period's start, with the part before `phase` taken off again.
    const double inBurst = busy * speed;
    const double inPeriod = inBurst + period - busy;
    const double goal = work + (phase < busy ? phase * speed : inBurst + phase - busy);
    const double periods = std::floor(goal / inPeriod);
    const double rest = goal - periods * inPeriod;
    return periods * period + (rest < inBurst ? rest / speed : busy + rest - inBurst) - phase;
}

/// The slowest GPU's. The largest of n uniform numbers is one to the power 1 / n.
void Replica::drawCompute(RandomStream& random, Service& service) const {
    const double sigma = spec_->computeJitter;
    const auto sound = static_cast<double>(size_ - slowFactors_.size());
    double factor = sound > 0 ? std::exp(sigma * normalQuantile(std::pow(random.uniform(), 1 / sound))) : 0;
    double slowed = 0;
    for (const double slow : slowFactors_) {
        const double own = std::exp(sigma * random.normal());
        factor = std::max(factor, own);
        slowed = std::max(slowed, slow * own);
    }
    service.compute = compute_ * factor;
    service.faults = compute_ * std::max(0.0, slowed - factor);
}

/// The connections recover side by side, so of each kind the unluckiest counts.
double Replica::drawLosses(RandomStream& random) const {
    double delay = 0;
    for (std::size_t kind = 0; kind < lossKinds; ++kind) {
        if (sites_[kind].empty()) {
            continue;
        }
        const MishapMap& map = serving_->timing.stages.front().mishaps[kind];
        double arrival = random.exponential();
        double longest = 0;
        for (const MishapSite& site :
             sites_[kind].first(arrival < map.hazardOf(sites_[kind]) ? sites_[kind].size() : 0)) {
            arrival -= map.hazardOf({&site, 1});
            if (arrival < 0) {
                longest = std::max(longest, map.drawPositiveCount(site.setback, random) * site.setback.cost);
                arrival = random.exponential();
            }
        }
        delay += longest;
    }
    return delay;
}

Service Replica::serve(RandomStream& random) const {
    Service service{.transfer = transferTime_ + wireTime_ * (crowding_ - 1)};
    drawCompute(random, service);
    double onWire = wireTime_ * crowding_;
    for (const Bursts& bursts : bursts_) {
        onWire = bursts.stretch(onWire, random.uniform() * bursts.period);
    }
    service.sharing = std::max(0.0, onWire - wireTime_ * crowding_);
    service.losses = drawLosses(random);
    if (upsets_.hazard(Mishap::Flap) + upsets_.hazard(Mishap::Pause) > 0) {
        MishapDraw draw{.key = random.next()};
        draw.firstArrival[indexOf(Mishap::Flap)] = random.exponential();
        draw.firstArrival[indexOf(Mishap::Pause)] = random.exponential();
        std::array<double, 1> start{};
        service.faults += upsets_.delayStarts(draw, start) + upsets_.drawFlaps(draw).delay;
    }
    return service;
}

} // namespace stallscope
