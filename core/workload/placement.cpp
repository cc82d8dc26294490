#include "core/workload/placement.h"

#include "core/scenario/jobs.h"
#include "core/workload/training/split_search.h"

#include <algorithm>
#include <numeric>

namespace stallscope {
namespace {

/// The first node under every leaf, then the second under every leaf, and so on.
std::vector<GpuId> stridedOrder(const Fabric& fabric, std::uint32_t gpusPerNode) {
    std::vector<std::uint32_t> seenUnder(fabric.vertices().size());
    std::vector<std::pair<std::uint32_t, GpuId>> turns;
    for (GpuId first = 0; first < fabric.gpuCount(); first += gpusPerNode) {
        const std::span<const LinkId> links = fabric.linksAt(first);
        turns.emplace_back(seenUnder[links.empty() ? first : fabric.links()[links.front()].upper]++, first);
    }
    std::ranges::sort(turns);
    std::vector<GpuId> order;
    for (const auto& turn : turns) {
        for (GpuId gpu = turn.second; gpu < std::min(turn.second + gpusPerNode, fabric.gpuCount()); ++gpu) {
            order.push_back(gpu);
        }
    }
    return order;
}

bool isWholeNode(const Fabric& fabric, GpuId first, std::uint32_t gpus) {
    const auto nodeOf = [&](GpuId gpu) {
        return gpu < fabric.gpuCount() ? fabric.vertices()[gpu].node : noId;
    };
    return nodeOf(first) == nodeOf(first + gpus - 1) && nodeOf(first) != nodeOf(first - 1) &&
           nodeOf(first) != nodeOf(first + gpus);
}

/// The free GPUs. Only when they are too few does a job share GPUs with another.
std::vector<GpuId> candidatesFor(std::vector<GpuId> order, std::size_t count,
                                 const std::vector<int>& jobsOn) {
    const auto taken =
        std::stable_partition(order.begin(), order.end(), [&](GpuId gpu) { return jobsOn[gpu] == 0; });
    order.resize(std::max<std::size_t>(count, taken - order.begin()));
    return order;
}

/// Calls `visit` with each run of GPUs that share an NVLink domain.
template <typename Visit>
void forEachDomain(std::span<const GpuId> gpus, std::uint32_t domain, Visit visit) {
    while (!gpus.empty()) {
        const auto end =
            std::ranges::find_if(gpus, [&](GpuId gpu) { return gpu / domain != gpus.front() / domain; });
        visit(std::span(gpus.begin(), end));
        gpus = {end, gpus.end()};
    }
}

/// Whole blocks from each domain until there are `ranks`, and then the GPUs that those leave.
std::vector<GpuId> inBlocks(std::span<const GpuId> gpus, std::uint32_t domain, std::size_t block,
                            std::size_t ranks) {
    std::vector<GpuId> ordered;
    std::vector<GpuId> spare;
    forEachDomain(gpus, domain, [&](std::span<const GpuId> local) {
        const auto end = local.begin() + static_cast<std::ptrdiff_t>(
                                             std::min(local.size() / block * block, ranks - ordered.size()));
        ordered.insert(ordered.end(), local.begin(), end);
        spare.insert(spare.end(), end, local.end());
    });
    ordered.insert(ordered.end(), spare.begin(), spare.end());
    return ordered;
}

} // namespace

Allocation::Allocation(const Scenario& scenario, const Fabric& fabric)
    : gpusPerNode_(scenario.fabric.gpusInDomain()),
      nodeCount_(divideRoundingUp(fabric.gpuCount(), gpusPerNode_)), gpus_(scenario.jobs.size()),
      models_(gpus_.size()) {
    std::vector<int> jobsOn(fabric.gpuCount());
    std::vector<bool> pinned(nodeCount_);
    bool anyRandom = false;
    const auto assign = [&](std::size_t job, std::vector<GpuId> gpus, Placement placement) {
        for (const GpuId gpu : gpus) {
            overlaps_ = jobsOn[gpu]++ > 0 || overlaps_;
            pinned[gpu / gpusPerNode_] = pinned[gpu / gpusPerNode_] || placement != Placement::Random;
        }
        anyRandom = anyRandom || placement == Placement::Random;
        gpus_[job] = std::move(gpus);
    };
    for (std::size_t job = 0; job < gpus_.size(); ++job) {
        assign(job, fittedGpuIds(scenario.jobs[job], scenario.fabric), Placement::Packed);
    }
    std::vector<GpuId> packed(fabric.gpuCount());
    std::iota(packed.begin(), packed.end(), 0);
    const std::vector<int> sizes = jobSizes(scenario);
    for (std::size_t job = 0; job < gpus_.size(); ++job) {
        const Placement placement = scenario.jobs[job].placement;
        const bool trains = scenario.jobs[job].workload == Workload::Model;
        if (gpus_[job].empty()) {
            std::vector<GpuId> gpus =
                candidatesFor(placement == Placement::Strided ? stridedOrder(fabric, gpusPerNode_) : packed,
                              sizes[job], jobsOn);
            gpus = trains ? placeModel(scenario, fabric, job, std::move(gpus), sizes[job]) : gpus;
            gpus.resize(sizes[job]);
            assign(job, std::move(gpus), placement);
        } else if (trains) {
            gpus_[job] = placeModel(scenario, fabric, job, gpus_[job], sizes[job]);
        }
    }
    for (std::uint32_t node = 0; anyRandom && node < fabric.gpuCount() / gpusPerNode_; ++node) {
        // A custom fabric's nodes of other sizes stay where they are.
        if (!pinned[node] && (fabric.shape() || isWholeNode(fabric, node * gpusPerNode_, gpusPerNode_))) {
            movableNodes_.push_back(node);
        }
    }
}

/// Splits the model, and gives the candidates in the order of its ranks.
std::vector<GpuId> Allocation::placeModel(const Scenario& scenario, const Fabric& fabric, std::size_t job,
                                          std::vector<GpuId> candidates, std::uint32_t count) {
    ModelSpec model = scenario.jobs[job].model;
    model.rankOrder = model.rankOrderOn(fabric.hasSites());
    JobSpace space{count};
    const bool isListed = !scenario.jobs[job].gpuIds.empty();
    if (!isListed) {
        forEachDomain(candidates, gpusPerNode_, [&](std::span<const GpuId> local) {
            ++space.domains[static_cast<std::uint32_t>(local.size())];
        });
    }
    TrainingLayout layout = layOut(model, scenario, space);
    if (model.choosesSplit) {
        layout = findFastestSplit(layout, scenario, space).value_or(layout);
    }
    const std::uint32_t ranks = layout.own.split.grid.ranks();
    candidates = isListed ? candidates : inBlocks(candidates, gpusPerNode_, layout.block, ranks);
    if (fabric.hasSites() && model.acrossSites == AcrossSites::Pipeline) {
        std::stable_sort(candidates.begin(), candidates.begin() + ranks, [&](GpuId left, GpuId right) {
            return fabric.vertices()[left].pod < fabric.vertices()[right].pod;
        });
    }
    models_[job] = {std::move(space), std::move(layout)};
    return candidates;
}

std::vector<std::vector<GpuId>> Allocation::draw(RandomKey key) const {
    std::vector<std::vector<GpuId>> placed = gpus_;
    if (!isRandom()) {
        return placed;
    }
    std::vector<std::uint32_t> moved(nodeCount_);
    std::iota(moved.begin(), moved.end(), 0);
    for (std::uint32_t at = 1; at < movableNodes_.size(); ++at) {
        std::swap(moved[movableNodes_[at]], moved[movableNodes_[(key / at).below(at + 1)]]);
    }
    for (std::vector<GpuId>& gpus : placed) {
        for (GpuId& gpu : gpus) {
            gpu = moved[gpu / gpusPerNode_] * gpusPerNode_ + gpu % gpusPerNode_;
        }
    }
    return placed;
}

} // namespace stallscope
