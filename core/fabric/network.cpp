#include "core/fabric/network.h"

#include <algorithm>

namespace stallscope {

Network::Network(const Fabric& fabric, const Scenario& scenario, RoutingScheme scheme,
                 std::span<const Impairment> impairments)
    : fabric_(&fabric), scheme_(scheme), impaired_(!impairments.empty()),
      firstPool_(static_cast<LinkId>(fabric.links().size())),
      firstPodPool_(firstPool_ + (fabric.shape() ? fabric.shape()->leaves : 0)),
      poolEnd_(firstPodPool_ + (fabric.shape() ? fabric.shape()->pods : 0)),
      capacities_(2 * (poolEnd_ + scenario.jobs.size()), scenario.fabric.scaleUpRate.bytesPerSecond()) {
    for (LinkId link = 0; link < firstPool_; ++link) {
        setCapacity(link, fabric.links()[link].rate.bytesPerSecond());
    }
    for (const Impairment& impairment : impairments) {
        setCapacity(impairment.link, capacityOf(impairment.link) * impairment.health);
    }
    for (LinkId pool = firstPool_; pool < poolEnd_; ++pool) {
        const LinkRange links = linksOf(pool);
        Bundle bundle;
        bool uneven = false;
        for (LinkId link = links.first; link < links.first + links.count; ++link) {
            bundle.add(capacityOf(link));
            uneven = uneven || capacityOf(link) != capacityOf(links.first) || capacityOf(link) == 0;
        }
        setCapacity(pool, bundle.capacity(scheme));
        uneven_.push_back(uneven);
        workingLinks_.push_back(bundle.working());
    }
}

LinkRange Network::linksOf(LinkId pool) const {
    const ClosShape& shape = *fabric_->shape();
    if (pool < firstPodPool_) {
        return {shape.leafLink(pool - firstPool_, 0), shape.lanes};
    }
    return {shape.coreLink(pool - firstPodPool_, 0, 0), shape.lanes * shape.coresPerGroup};
}

double Network::partOfPool(LinkId pool, LinkId link) const {
    return capacityOf(link) > 0 ? 1.0 / workingLinks_[pool - firstPool_] : 0;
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

double Network::Bundle::capacity(RoutingScheme /*scheme*/) const {
    return least_ * working_;
}

} // namespace stallscope
