#include "core/scenario/jobs.h"

namespace stallscope {
namespace {

/// Whole nodes where there are enough, so that a job does not straddle one needlessly.
int inWholeNodes(int gpus, const FabricSpec& fabric) {
    const int unit = gpus >= fabric.gpusInDomain() ? fabric.gpusInDomain() : fabric.gpusInNode();
    return gpus >= unit ? gpus - gpus % unit : gpus;
}

/// GPUs that no job names in its list.
int unlistedGpus(const Scenario& scenario) {
    std::vector<bool> listed(scenario.fabric.gpus);
    for (const JobSpec& job : scenario.jobs) {
        for (const GpuId gpu : fittedGpuIds(job, scenario.fabric)) {
            listed[gpu] = true;
        }
    }
    return static_cast<int>(std::count(listed.begin(), listed.end(), false));
}

} // namespace

std::optional<int> fittedSize(const JobSpec& job, const FabricSpec& fabric) {
    if (!job.gpus || job.sizedFor.value_or(fabric.gpus) == fabric.gpus) {
        return job.gpus;
    }
    const auto scaled = static_cast<int>(std::int64_t{*job.gpus} * fabric.gpus / *job.sizedFor);
    const bool wasWhole = *job.gpus % fabric.gpusInNode() == 0 && *job.gpus < *job.sizedFor;
    return std::clamp(wasWhole ? inWholeNodes(scaled, fabric) : scaled, 1, fabric.gpus);
}

std::vector<GpuId> fittedGpuIds(const JobSpec& job, const FabricSpec& fabric) {
    const auto gpus = static_cast<GpuId>(fabric.gpus);
    std::vector<GpuId> ids = job.gpuIds;
    if (std::erase_if(ids, [&](GpuId gpu) { return gpu >= gpus; }) > 0 && ids.empty()) {
        return {gpus - 1};
    }
    return ids;
}

void fitJob(JobSpec& job, const FabricSpec& fabric) {
    job.gpus = fittedSize(job, fabric);
    job.gpuIds = fittedGpuIds(job, fabric);
    job.sizedFor.reset();
}

std::vector<int> jobSizes(const Scenario& scenario) {
    int left = unlistedGpus(scenario);
    int sharers = 0;
    for (const JobSpec& job : scenario.jobs) {
        if (job.gpuIds.empty()) {
            left -= fittedSize(job, scenario.fabric).value_or(0);
            sharers += job.gpus ? 0 : 1;
        }
    }
    std::vector<int> sizes;
    for (const JobSpec& job : scenario.jobs) {
        if (!job.gpuIds.empty()) {
            sizes.push_back(static_cast<int>(fittedGpuIds(job, scenario.fabric).size()));
        } else if (job.gpus) {
            sizes.push_back(*fittedSize(job, scenario.fabric));
        } else {
            sizes.push_back(std::max(1, sharers > 1 ? inWholeNodes(left / sharers, scenario.fabric) : left));
            left -= sizes.back();
            --sharers;
        }
    }
    return sizes;
}

std::string jobName(const Scenario& scenario, std::size_t job) {
    const std::string& name = scenario.jobs.at(job).name;
    return name.empty() ? "job " + std::to_string(job + 1) : name;
}

} // namespace stallscope
