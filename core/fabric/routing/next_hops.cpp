#include "core/fabric/routing/next_hops.h"

#include "core/base/algorithms.h"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <map>

namespace stallscope {
namespace {

using SwitchGraph = boost::compressed_sparse_row_graph<boost::directedS>;

constexpr std::uint16_t unreachable = std::numeric_limits<std::uint16_t>::max();
/// Bounds the cache, which would otherwise grow to a table of all pairs.
constexpr std::size_t maxCachedEntries = 1U << 22U;

SwitchGraph workingSwitchGraph(const Network& network) {
    const Fabric& fabric = network.fabric();
    const VertexId first = fabric.gpuCount();
    std::vector<std::pair<std::size_t, std::size_t>> arcs;
    for (LinkId id = 0; id < fabric.links().size(); ++id) {
        const Link& link = fabric.links()[id];
        if (link.lower >= first && link.upper >= first && network.capacityOf(id) > 0) {
            arcs.emplace_back(link.lower - first, link.upper - first);
            arcs.emplace_back(link.upper - first, link.lower - first);
        }
    }
    return {boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), fabric.vertices().size() - first};
}

/// The paths to a set of switches, its *gates*. The leaves of a pod mostly have the same spines, so one
/// search serves them all.
struct Approach {
    struct Choices {
        std::uint32_t first = noId;
        std::uint32_t count = 0;
    };

    // By switch: the links to the nearest gate, and its next hops once they have been asked for.
    std::vector<std::uint16_t> distances;
    std::vector<Choices> choices;
    std::vector<NextHop> hops;
};

/// The GPUs under one set of switches, their *homes*. The neighbours of those are the gates.
struct Destination {
    struct Entry {
        VertexId gate = 0;
        NextHop hop;
    };

    std::vector<VertexId> attachments;
    /// By gate and port.
    std::vector<Entry> entries;
    Approach* approach = nullptr;

    bool isAttached(VertexId vertex) const {
        return std::ranges::find(attachments, vertex) != attachments.end();
    }
};

} // namespace

class NextHops::Search {
public:
    explicit Search(const Network& network)
        : network_(network), fabric_(network.fabric()), firstSwitch_(fabric_.gpuCount()),
          switches_(workingSwitchGraph(network)), destinationOfGpu_(firstSwitch_) {}

    std::span<const NextHop> find(VertexId at, GpuId to) {
        const Destination& destination = destinationOf(to);
        if (at < firstSwitch_) {
            return nearestOf(at, [&](VertexId next) {
                const int beyondGate = destination.approach->distances[next - firstSwitch_];
                return destination.isAttached(next) ? -1 : beyondGate;
            });
        }
        if (destination.isAttached(at)) {
            found_.clear();
            forEachHop(to, [&](const NextHop& hop) {
                if (hop.next == at) {
                    found_.push_back({reverseOf(hop.port), to});
                }
            });
            return found_;
        }
        if (destination.approach->distances[at - firstSwitch_] == 0) {
            found_.clear();
            for (const Destination::Entry& entry :
                 itemsWith(destination.entries, &Destination::Entry::gate, at)) {
                found_.push_back(entry.hop);
            }
            return found_;
        }
        return towardsGates(at, *destination.approach);
    }

private:
    /// Over the working links to switches.
    template <typename Visit>
    void forEachHop(VertexId at, Visit visit) const {
        for (const LinkId link : fabric_.linksAt(at)) {
            const PortId port =
                portOf(link, fabric_.links()[link].lower == at ? Direction::Up : Direction::Down);
            if (const VertexId next = fabric_.headOf(port);
                next >= firstSwitch_ && network_.capacityOf(link) > 0) {
                visit(NextHop{port, next});
            }
        }
    }

    template <typename DistanceOf>
    std::span<const NextHop> nearestOf(VertexId at, DistanceOf distanceOf) {
        found_.clear();
        int nearest = unreachable - 1;
        forEachHop(at, [&](const NextHop& hop) {
            const int distance = distanceOf(hop.next);
            if (distance < nearest) {
                nearest = distance;
                found_.clear();
            }
            if (distance == nearest) {
                found_.push_back(hop);
            }
        });
        return found_;
    }

    std::span<const NextHop> towardsGates(VertexId at, Approach& approach) {
        Approach::Choices& choices = approach.choices[at - firstSwitch_];
        if (choices.first == noId) {
            const std::span<const NextHop> hops =
                nearestOf(at, [&](VertexId next) { return approach.distances[next - firstSwitch_]; });
            choices = {static_cast<std::uint32_t>(approach.hops.size()),
                       static_cast<std::uint32_t>(hops.size())};
            approach.hops.insert(approach.hops.end(), hops.begin(), hops.end());
            cachedEntries_ += hops.size();
        }
        return std::span(approach.hops).subspan(choices.first, choices.count);
    }

    const Destination& destinationOf(GpuId gpu) {
        if (cachedEntries_ > maxCachedEntries) {
            std::ranges::fill(destinationOfGpu_, nullptr);
            destinations_.clear();
            approaches_.clear();
            cachedEntries_ = 0;
        }
        if (destinationOfGpu_[gpu] == nullptr) {
            std::vector<VertexId> attachments;
            forEachHop(gpu, [&](const NextHop& hop) { attachments.push_back(hop.next); });
            sortUnique(attachments);
            const auto [entry, isNew] = destinations_.try_emplace(attachments);
            if (isNew) {
                entry->second = destinationUnder(std::move(attachments));
            }
            destinationOfGpu_[gpu] = &entry->second;
        }
        return *destinationOfGpu_[gpu];
    }

    Destination destinationUnder(std::vector<VertexId> attachments) {
        Destination destination{std::move(attachments)};
        std::vector<VertexId> gates;
        for (const VertexId attachment : destination.attachments) {
            forEachHop(attachment, [&](const NextHop& hop) {
                destination.entries.push_back({hop.next, {reverseOf(hop.port), attachment}});
                gates.push_back(hop.next);
            });
        }
        std::ranges::sort(destination.entries, {}, [](const Destination::Entry& entry) {
            return std::pair(entry.gate, entry.hop.port);
        });
        sortUnique(gates);
        const auto [entry, isNew] = approaches_.try_emplace(gates);
        if (isNew) {
            entry->second = approachTo(gates);
        }
        destination.approach = &entry->second;
        cachedEntries_ += destination.entries.size() + (isNew ? num_vertices(switches_) : 0);
        return destination;
    }

    Approach approachTo(std::span<const VertexId> gates) const {
        const std::size_t count = num_vertices(switches_);
        Approach approach{std::vector(count, unreachable), std::vector<Approach::Choices>(count)};
        std::vector<std::size_t> sources;
        for (const VertexId gate : gates) {
            sources.push_back(gate - firstSwitch_);
            approach.distances[sources.back()] = 0;
        }
        std::vector<boost::default_color_type> colours(count, boost::white_color);
        boost::queue<std::size_t> queue;
        boost::breadth_first_visit(switches_, sources.begin(), sources.end(), queue,
                                   boost::make_bfs_visitor(boost::record_distances(approach.distances.data(),
                                                                                   boost::on_tree_edge{})),
                                   colours.data());
        return approach;
    }

    const Network& network_;
    const Fabric& fabric_;
    VertexId firstSwitch_;
    SwitchGraph switches_;
    std::map<std::vector<VertexId>, Approach> approaches_;      ///< by gates
    std::map<std::vector<VertexId>, Destination> destinations_; ///< by homes
    std::vector<const Destination*> destinationOfGpu_;
    std::size_t cachedEntries_ = 0;
    std::vector<NextHop> found_;
};

NextHops::NextHops(const Network& network) : search_(std::make_unique<Search>(network)) {}

NextHops::~NextHops() = default;

std::span<const NextHop> NextHops::find(VertexId at, GpuId to) {
    return search_->find(at, to);
}

} // namespace stallscope
