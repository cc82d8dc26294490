#include "core/fabric/network.h"

#include "core/fabric/equivalence_classes.h"

#include <algorithm>
#include <numeric>

namespace stallscope {

Network::Network(const Fabric& fabric, const Scenario& scenario, RoutingScheme scheme,
                 std::span<const Impairment> impairments)
    : fabric_(&fabric), scheme_(scheme), planes_(chooseSwitches(scenario.fabric).planes),
      impaired_(std::ranges::any_of(impairments, [](const Impairment& own) { return own.health < 1; })),
      firstPool_(static_cast<LinkId>(fabric.links().size())), members_(firstPool_) {
    std::iota(members_.begin(), members_.end(), 0);
    capacities_.reserve(2 *
                        (firstPool_ + fabric.vertices().size() - fabric.gpuCount() + scenario.jobs.size()));
    capacities_.resize(2 * members_.size());
    for (LinkId link = 0; link < firstPool_; ++link) {
        setCapacity(link, fabric.links()[link].rate.bytesPerSecond());
    }
    for (const Impairment& impairment : impairments) {
        capacities_[portOf(impairment.link, Direction::Up)] *= impairment.health;
        capacities_[portOf(impairment.link, Direction::Down)] *=
            impairment.isOutOfNic ? 1 : impairment.health;
        if (impairment.loss > 0) {
            losses_.resize(firstPool_);
            losses_[impairment.link] += (1 - losses_[impairment.link]) * impairment.loss;
        }
    }
    if (fabric.shape()) {
        listClosPools(*fabric.shape());
    } else {
        listClassPools();
    }
    poolEnd_ = firstPool_ + static_cast<LinkId>(pools_.size());
    capacities_.resize(2 * (poolEnd_ + scenario.jobs.size()),
                       scenario.fabric.attainableScaleUpRate().bytesPerSecond());
    losses_.resize(hasLossyLinks() ? capacities_.size() / 2 : 0);
    for (LinkId pool = firstPool_; pool < poolEnd_; ++pool) {
        measurePool(pool);
    }
}

void Network::listClosPools(const ClosShape& shape) {
    for (std::uint32_t leaf = 0; leaf < shape.leaves; ++leaf) {
        pools_.push_back({shape.leafLink(leaf, 0), shape.uplinks});
    }
    for (std::uint32_t pod = 0; pod < shape.pods; ++pod) {
        pools_.push_back({shape.coreLink(pod, 0, 0), shape.uplinks * shape.coreUplinks});
    }
}

void Network::listClassPools() {
    EquivalenceClasses classes = findEquivalenceClasses(*fabric_, capacities_, losses_);
    representatives_ = std::move(classes.firstOf);
    classSizes_ = std::move(classes.countOf);
    classPools_.assign(firstPool_, noId);
    for (const std::vector<LinkId>& links : classes.links) {
        for (const LinkId link : links) {
            classPools_[link] = firstPool_ + static_cast<LinkId>(pools_.size());
        }
        pools_.push_back(
            {static_cast<std::uint32_t>(members_.size()), static_cast<std::uint32_t>(links.size())});
        members_.insert(members_.end(), links.begin(), links.end());
    }
}

void Network::measurePool(LinkId pool) {
    const std::span<const LinkId> links = linksOf(pool);
    Pool& own = pools_[pool - firstPool_];
    Bundle bundle;
    for (const LinkId link : links) {
        bundle.add(capacityOf(link));
        own.isUneven = own.isUneven || capacityOf(link) != capacityOf(links.front()) || capacityOf(link) == 0;
    }
    setCapacity(pool, bundle.capacity(*this));
    own.working = bundle.working();
    for (const LinkId link : links.first(hasLossyLinks() ? links.size() : 0)) {
        losses_[pool] += partOfPool(pool, link) * losses_[link];
    }
}

std::span<const LinkId> Network::linksOf(LinkId id) const {
    if (isPool(id)) {
        return std::span(members_).subspan(pools_[id - firstPool_].first, pools_[id - firstPool_].count);
    }
    return id < firstPool_ ? std::span(members_).subspan(id, 1) : std::span<const LinkId>();
}

LinkId Network::poolOf(LinkId link) const {
    const std::optional<ClosShape>& shape = fabric_->shape();
    if (!shape || link < shape->leafLink(0, 0)) {
        return classPools_.empty() ? noId : classPools_[link];
    }
    const LinkId firstToCore = shape->coreLink(0, 0, 0);
    return link < firstToCore ? leafPool((link - shape->leafLink(0, 0)) / shape->uplinks)
                              : podPool((link - firstToCore) / shape->uplinks / shape->coreUplinks);
}

double Network::partOfPool(LinkId pool, LinkId link) const {
    if (capacityOf(link) == 0) {
        return 0;
    }
    return followsCapacity() ? capacityOf(link) / capacityOf(pool) : 1 / linksIn(portOf(pool, Direction::Up));
}

Heads Network::headsOf(PortId port) const {
    if (!isPool(linkOf(port))) {
        return {fabric_->headOf(port), 1};
    }
    const VertexId head = fabric_->headOf(firstPortOf(port));
    if (!fabric_->shape()) {
        return {representatives_[head], linksIn(port) / classSizes_[head]};
    }
    const ClosShape& shape = *fabric_->shape();
    const std::array<std::uint32_t, tierCount> switches{1, 1, shape.spinesPerPod, shape.coresPerCopy};
    return {head, linksIn(port) / switches.at(static_cast<std::size_t>(fabric_->vertices()[head].tier))};
}

int Network::hopOf(PortId port) const {
    const std::span<const LinkId> links = linksOf(linkOf(port));
    const Tier lower =
        links.empty()
            ? Tier::Gpu
            : std::min(fabric_->vertices()[fabric_->links()[links.front()].lower].tier, Tier::Spine);
    return directionOf(port) == Direction::Up ? static_cast<int>(lower) : lastHop - static_cast<int>(lower);
}

void Network::setCapacity(LinkId linkOrPool, double capacity) {
    capacities_[portOf(linkOrPool, Direction::Up)] = capacity;
    capacities_[portOf(linkOrPool, Direction::Down)] = capacity;
}

void Network::Bundle::add(double capacity) {
    if (capacity > 0) {
        least_ = working_ == 0 ? capacity : std::min(least_, capacity);
        total_ += capacity;
        ++working_;
    }
}

} // namespace stallscope
