#include "ui/fabric/model/fabric_model.h"

#include "core/study/analysis/link_recovery.h"
#include "ui/theme/theme.h"

#include <algorithm>
#include <utility>

namespace stallscope::ui {
namespace {

constexpr std::size_t hottestCount = 8;

bool byEnds(const Bundle& a, const Bundle& b) {
    return std::pair(a.lower, a.upper) < std::pair(b.lower, b.upper);
}

/// Moves each lower end to the start of its group, and joins the bundles that then coincide.
std::vector<Bundle> regroup(std::vector<Bundle> bundles, const Row& row, int level) {
    std::vector<Bundle> joined;
    for (auto first = bundles.begin(); first != bundles.end();) {
        const SlotRange group = row.groupOf(first->lower, level);
        auto end = first;
        for (; end != bundles.end() && group.contains(end->lower); ++end) {
            end->lower = group.first;
        }
        // Two sorted halves, except when a whole node's GPUs come together.
        const auto middle = std::is_sorted_until(first, end, byEnds);
        if (std::is_sorted(middle, end, byEnds)) {
            std::inplace_merge(first, middle, end, byEnds);
        } else {
            std::stable_sort(first, end, byEnds);
        }
        for (; first != end; ++first) {
            if (!joined.empty() && !byEnds(joined.back(), *first)) {
                joined.back().absorb(*first);
            } else {
                joined.push_back(*first);
            }
        }
    }
    return joined;
}

LinkLayer buildLayer(Tier lower, Tier upper, std::vector<Bundle> cables, const Row& row) {
    if (!std::ranges::is_sorted(cables, byEnds)) {
        std::ranges::stable_sort(cables, byEnds);
    }
    LinkLayer layer{lower, upper, std::vector<std::vector<Bundle>>(row.topLevel + 1)};
    layer.levels[0] = regroup(std::move(cables), row, 0);
    int finer = 0;
    for (int level = std::max(1, row.nodeLevel); level <= row.topLevel; finer = level++) {
        layer.levels[level] = regroup(layer.levels[finer], row, level);
    }
    return layer;
}

std::vector<float> offeredToLinks(const Result& result) {
    std::vector<float> offered(result.fabric->links().size());
    for (LinkId link = 0; link < offered.size(); ++link) {
        offered[link] = result.loads->offered(link);
    }
    return offered;
}

std::vector<LinkSigns> findSigns(const Result& result, const std::optional<ReplayFrame>& replay) {
    std::vector<LinkSigns> signs(result.fabric->links().size());
    if (replay) {
        for (const PortSample& sample : replay->frame().ports) {
            signs[linkOf(sample.id)].absorb(
                {sample.pausedSeconds > 0, sample.marks > 0, sample.drops > 0, sample.replays > 0});
        }
    } else {
        for (const LinkId link : result.loads->paused) {
            signs[link].paused = true;
        }
        for (const PlacedFault& fault : *result.faults) {
            for (const LinkId link : fault.links) {
                signs[link].replays = signs[link].replays || (fault.spec.kind == FaultKind::LossyLink &&
                                                              result.scenario.transport.linkRetry);
            }
        }
    }
    return signs;
}

std::vector<LinkId> findHottest(const std::vector<float>& heat, const LinkLoads& loads) {
    std::vector<LinkId> links;
    for (LinkId link = 0; link < heat.size(); ++link) {
        if (heat[link] > overloadThreshold) {
            links.push_back(link);
        }
    }
    const std::size_t kept = std::min(links.size(), hottestCount);
    const auto rank = [&](LinkId link) { return std::tuple(-heat[link], -loads.utilization(link), link); };
    std::ranges::partial_sort(links, links.begin() + static_cast<std::ptrdiff_t>(kept), {}, rank);
    links.resize(kept);
    return links;
}

} // namespace

void Bundle::absorb(const Bundle& other) {
    cables += other.cables;
    signs.absorb(other.signs);
    if (other.load > load) {
        load = other.load;
        worst = other.worst;
    }
}

std::span<const Bundle> LinkLayer::from(SlotRange range, int level) const {
    const std::vector<Bundle>& bundles = levels[level];
    return {std::ranges::lower_bound(bundles, range.first, {}, &Bundle::lower),
            std::ranges::lower_bound(bundles, range.end, {}, &Bundle::lower)};
}

FabricModel::FabricModel(const Result& result, std::optional<ReplayFrame> frame)
    : fabric(result.fabric), loads(result.loads), faults(result.faults), replay(std::move(frame)),
      heat(replay ? replay->heatOfLinks() : offeredToLinks(result)), signs(findSigns(result, replay)),
      scenario(result.scenario), replays(replaysPerStep(result)), layout(*fabric),
      hottest(findHottest(heat, *loads)), busiest(result.hotLinks) {
    for (std::size_t job = 0; result.jobs.size() > 1 && job < result.jobs.size(); ++job) {
        jobOf.resize(fabric->gpuCount(), noJob);
        for (const GpuId gpu : result.jobs[job].gpus) {
            jobOf[gpu] = static_cast<std::uint8_t>(job);
        }
    }
    std::array<std::array<std::vector<Bundle>, tierCount>, tierCount> cables;
    const auto tierOf = [this](VertexId id) { return static_cast<std::size_t>(fabric->vertices()[id].tier); };
    for (LinkId id = 0; id < fabric->links().size(); ++id) {
        const Link& link = fabric->links()[id];
        cables[tierOf(link.lower)][tierOf(link.upper)].push_back(bundleOf(id));
    }
    for (std::size_t lower = 0; lower < tierCount; ++lower) {
        for (std::size_t upper = 0; upper < tierCount; ++upper) {
            if (!cables[lower][upper].empty()) {
                layers.push_back(buildLayer(static_cast<Tier>(lower), static_cast<Tier>(upper),
                                            std::move(cables[lower][upper]), layout.rows[lower]));
            }
        }
    }
}

Bundle FabricModel::bundleOf(LinkId id) const {
    const Link& link = fabric->links()[id];
    return {layout.slotOf[link.lower], layout.slotOf[link.upper], 1, id, heat[id], signs[id]};
}

float FabricModel::worstLoadAt(VertexId vertex) const {
    float worst = 0;
    for (const LinkId link :
         fabric->linksAt(vertex < fabric->gpuCount() ? fabric->nicOwner(vertex) : vertex)) {
        worst = std::max(worst, heat[link]);
    }
    return worst;
}

} // namespace stallscope::ui
