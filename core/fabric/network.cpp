#include "core/fabric/network.h"

#include <algorithm>

namespace stallscope {

Network::Network(const Fabric& fabric, const Scenario& scenario, RoutingScheme scheme,
                 std::span<const Impairment> impairments)
    : fabric_(&fabric), scheme_(scheme), planes_(scenario.fabric.planes),
      impaired_(std::ranges::any_of(impairments, [](const Impairment& own) { return own.health < 1; })),
      firstPool_(static_cast<LinkId>(fabric.links().size())),
      firstPodPool_(firstPool_ + (fabric.shape() ? fabric.shape()->leaves : 0)),
      poolEnd_(firstPodPool_ + (fabric.shape() ? fabric.shape()->pods : 0)),
      capacities_(2 * (poolEnd_ + scenario.jobs.size()), scenario.fabric.scaleUpRate.bytesPerSecond()) {
    for (LinkId link = 0; link < firstPool_; ++link) {
        setCapacity(link, fabric.links()[link].rate.bytesPerSecond());
    }
    for (const Impairment& impairment : impairments) {
        setCapacity(impairment.link, capacityOf(impairment.link) * impairment.health);
        if (impairment.loss > 0) {
            losses_.resize(capacities_.size() / 2);
            losses_[impairment.link] += (1 - losses_[impairment.link]) * impairment.loss;
        }
    }
    for (LinkId pool = firstPool_; pool < poolEnd_; ++pool) {
        const LinkRange links = linksOf(pool);
        Bundle bundle;
        bool uneven = false;
        for (LinkId link = links.first; link < links.first + links.count; ++link) {
            bundle.add(capacityOf(link));
            uneven = uneven || capacityOf(link) != capacityOf(links.first) || capacityOf(link) == 0;
        }
        setCapacity(pool, bundle.capacity(*this));
        uneven_.push_back(uneven);
        workingLinks_.push_back(bundle.working());
        for (LinkId link = links.first; hasLossyLinks() && link < links.first + links.count; ++link) {
            losses_[pool] += partOfPool(pool, link) * losses_[link];
        }
    }
}

LinkRange Network::linksOf(LinkId pool) const {
    const ClosShape& shape = *fabric_->shape();
    if (pool < firstPodPool_) {
        return {shape.leafLink(pool - firstPool_, 0), shape.lanes};
    }
    return {shape.coreLink(pool - firstPodPool_, 0, 0), shape.lanes * shape.coresPerGroup};
}

LinkId Network::poolOf(LinkId link) const {
    const std::optional<ClosShape>& shape = fabric_->shape();
    if (!shape || link < shape->leafLink(0, 0)) {
        return noId;
    }
    const LinkId firstToCore = shape->coreLink(0, 0, 0);
    return link < firstToCore ? leafPool((link - shape->leafLink(0, 0)) / shape->lanes)
                              : podPool((link - firstToCore) / shape->lanes / shape->coresPerGroup);
}

double Network::partOfPool(LinkId pool, LinkId link) const {
    if (capacityOf(link) == 0) {
        return 0;
    }
    return followsCapacity() ? capacityOf(link) / capacityOf(pool) : 1.0 / workingLinksOf(pool);
}

int Network::hopOf(ChannelId channel) const {
    const LinkId id = linkOf(channel);
    Tier lower = Tier::Gpu;
    if (isPool(id)) {
        lower = id < firstPodPool_ ? Tier::Leaf : Tier::Spine;
    } else if (id < firstPool_) {
        lower = std::min(fabric_->vertices()[fabric_->links()[id].lower].tier, Tier::Spine);
    }
    return directionOf(channel) == Direction::Up ? static_cast<int>(lower)
                                                 : lastHop - static_cast<int>(lower);
}

void Network::setCapacity(LinkId linkOrPool, double capacity) {
    capacities_[channelOf(linkOrPool, Direction::Up)] = capacity;
    capacities_[channelOf(linkOrPool, Direction::Down)] = capacity;
}

void Network::Bundle::add(double capacity) {
    if (capacity > 0) {
        least_ = working_ == 0 ? capacity : std::min(least_, capacity);
        total_ += capacity;
        ++working_;
    }
}

} // namespace stallscope
