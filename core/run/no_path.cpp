#include "core/run/no_path.h"

#include "core/base/format.h"
#include "core/scenario/jobs.h"
#include "core/scenario/parameters/value_text.h"

namespace stallscope {
namespace {

bool areOnOneRail(const JobRoutes& routes, GpuId left, GpuId right) {
    const std::span<const Vertex> vertices = routes.network.fabric().vertices();
    return routes.scenario.fabric.topology != Topology::RailOnly ||
           vertices[left].rail == vertices[right].rail;
}

bool areJoined(const JobRoutes& routes, GpuId left, GpuId right) {
    std::vector<Share> shares;
    return left == right || routes.router.spread(left, right, shares) > 0;
}

/// A GPU in the largest part of the fabric, or of `gpu`'s rail, as far as a sample tells.
GpuId gpuInLargestPart(const JobRoutes& routes, GpuId gpu) {
    constexpr std::uint32_t sampleSize = 64;
    const std::uint32_t count = routes.network.fabric().gpuCount();
    std::vector<GpuId> sample{gpu};
    for (std::uint32_t at = 0; at < count && sample.size() < sampleSize; ++at) {
        if (const GpuId other = count <= sampleSize ? at : RandomKey(at).below(count);
            areOnOneRail(routes, gpu, other)) {
            sample.push_back(other);
        }
    }
    return std::ranges::max(sample, {}, [&](GpuId candidate) {
        return std::ranges::count_if(sample,
                                     [&](GpuId other) { return areJoined(routes, other, candidate); });
    });
}

std::string reasonForNoPath(const JobRoutes& routes, const Connection& connection) {
    const GpuId exit = routes.gpus[connection.exit];
    if (!areOnOneRail(routes, exit, routes.gpus[connection.entry])) {
        return std::string("no link joins their rails, and ") +
               (routes.layout.relays() ? "the job has no GPU on their nodes that can relay the traffic"
                                       : "the PXN relay is off");
    }
    const GpuId inLargestPart = gpuInLargestPart(routes, exit);
    std::vector<GpuId> isolated;
    std::ranges::copy_if(routes.gpus, std::back_inserter(isolated), [&](GpuId gpu) {
        return areOnOneRail(routes, gpu, exit) && !areJoined(routes, gpu, inLargestPart);
    });
    if (isolated.empty()) {
        return "they have no working spine in common";
    }
    std::ranges::sort(isolated);
    constexpr std::size_t longestList = 120;
    std::string list = formatValue(*findSetting("jobs.0.gpu_ids").parameter, isolated);
    if (list.size() > longestList) {
        list = list.substr(0, list.rfind(',', longestList)) + ", …";
    }
    return isolated.size() == 1 ? "gpu" + list + " is cut off"
                                : formatCount(static_cast<double>(isolated.size())) +
                                      " GPUs are cut off from the rest: " + list;
}

} // namespace

void throwUnreachable(const JobRoutes& routes, const Connection& connection) {
    const Fabric& fabric = routes.network.fabric();
    throw Unreachable(jobName(routes.scenario, routes.job),
                      "no path leads from " + fabric.vertexName(routes.gpus[connection.from]) + " to " +
                          fabric.vertexName(routes.gpus[connection.to]) + "; " +
                          reasonForNoPath(routes, connection));
}

} // namespace stallscope
