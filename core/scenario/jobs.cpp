#include "core/scenario/jobs.h"

namespace stallscope {
namespace {

/// GPUs that no job names in its list.
int unlistedGpus(const Scenario& scenario) {
    std::vector<bool> listed(scenario.fabric.gpus);
    for (const JobSpec& job : scenario.jobs) {
        for (const GpuId gpu : job.gpuIds) {
            if (gpu < listed.size()) {
                listed[gpu] = true;
            }
        }
    }
    return static_cast<int>(std::count(listed.begin(), listed.end(), false));
}

} // namespace

int inWholeNodes(int gpus, const FabricSpec& fabric) {
    const int unit = gpus >= fabric.gpusInDomain() ? fabric.gpusInDomain() : fabric.gpusPerNode;
    return gpus >= unit ? gpus - gpus % unit : gpus;
}

std::vector<int> jobSizes(const Scenario& scenario) {
    int left = unlistedGpus(scenario);
    int sharers = 0;
    for (const JobSpec& job : scenario.jobs) {
        if (job.gpuIds.empty()) {
            left -= job.gpus.value_or(0);
            sharers += job.gpus ? 0 : 1;
        }
    }
    std::vector<int> sizes;
    for (const JobSpec& job : scenario.jobs) {
        if (!job.gpuIds.empty()) {
            sizes.push_back(static_cast<int>(job.gpuIds.size()));
        } else if (job.gpus) {
            sizes.push_back(*job.gpus);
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
