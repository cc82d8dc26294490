#include "core/scenario/accessors.h"
#include "core/scenario/parameter_tables.h"

namespace stallscope {
namespace {

std::string_view needsNoGpuList(const Scenario& scenario, Indices at) {
    return scenario.jobs[at[0]].gpuIds.empty() ? "" : "The job lists its GPUs.";
}

std::string_view needsCompute(const Scenario& scenario, Indices at) {
    return scenario.jobs[at[0]].compute.count() > 0 ? "" : "The job does not compute.";
}

std::string_view needsOtherJobs(const Scenario& scenario, Indices /*unused*/) {
    return scenario.jobs.size() > 1 ? "" : "There is no other job.";
}

std::string_view needsAllReduce(const Scenario& scenario, Indices at) {
    const CollectiveKind kind = scenario.jobs[at[0]].collectives[at[1]].kind;
    return kind == CollectiveKind::AllReduce ? "" : "Ranks send straight to each other.";
}

std::string_view needsShift(const Scenario& scenario, Indices at) {
    const CollectiveKind kind = scenario.jobs[at[0]].collectives[at[1]].kind;
    return kind == CollectiveKind::Shift ? "" : "Only a shift has a distance.";
}

} // namespace

std::vector<Parameter> jobParameters() {
    using accessors::member;
    return {
        {.key = "jobs.#.name",
         .label = "Job name",
         .help = "What results call this job.",
         .section = Section::Workload,
         .kind = ValueKind::Text,
         .access = member(&JobSpec::name)},
        {.key = "jobs.#.gpus",
         .label = "Job GPUs",
         .help = "GPUs that the job runs on, one rank each.",
         .section = Section::Workload,
         .kind = ValueKind::Count,
         .allowed = {1, maxGpus},
         .automatic = "all that other jobs leave, shared evenly",
         .access = member(&JobSpec::gpus),
         .inactive = needsNoGpuList},
        {.key = "jobs.#.placement",
         .label = "Placement",
         .help =
             "Packed takes neighbouring nodes. Strided puts each next node under another leaf. Random draws "
             "the nodes anew for each run.",
         .section = Section::Workload,
         .kind = ValueKind::Choice,
         .choices = {{"packed", "Packed"}, {"strided", "Strided"}, {"random", "Random"}},
         .access = member(&JobSpec::placement),
         .inactive = needsNoGpuList},
        {.key = "jobs.#.gpu_ids",
         .label = "GPU list",
         .help = "The job's GPUs in rank order, such as 0-7, 16-23. It overrides the size and the placement.",
         .section = Section::Workload,
         .kind = ValueKind::GpuList,
         .allowed = {0, maxGpus - 1},
         .access = member(&JobSpec::gpuIds)},
        {.key = "jobs.#.steps",
         .label = "Steps",
         .help =
             "A step is compute, then the collectives in order, then a barrier. Long jobs cost no more to "
             "simulate than short ones.",
         .section = Section::Workload,
         .kind = ValueKind::Count,
         .allowed = {1, 1e12},
         .slider = {1, 1e7},
         .scale = Scale::Logarithmic,
         .access = member(&JobSpec::steps)},
        {.key = "jobs.#.compute_ms",
         .label = "Compute",
         .help = "The median time that a GPU computes in one step.",
         .section = Section::Workload,
         .unit = "ms",
         .allowed = {0, 1e8},
         .slider = {0.1, 1e4},
         .scale = Scale::Logarithmic,
         .access = member(&JobSpec::compute)},
        {.key = "jobs.#.compute_jitter",
         .label = "Compute jitter",
         .help = "The sigma of each GPU's lognormal compute time: 0.02 is about ±2%.",
         .section = Section::Workload,
         .allowed = {0, 3},
         .slider = {0.001, 0.5},
         .scale = Scale::Logarithmic,
         .access = member(&JobSpec::computeJitter),
         .inactive = needsCompute},
        {.key = "jobs.#.priority",
         .label = "Priority",
         .help = "A higher class is served strictly first on every link. Ethernet has classes 0 to 7.",
         .section = Section::Workload,
         .kind = ValueKind::Count,
         .allowed = {-100, 100},
         .slider = {0, 7},
         .access = member(&JobSpec::priority),
         .inactive = needsOtherJobs},
        {.key = "jobs.#.collectives.#.kind",
         .label = "Collective",
         .help =
             "In a shift, rank r sends to rank r + distance. In an incast, every other rank sends to rank 0.",
         .section = Section::Workload,
         .kind = ValueKind::Choice,
         .choices = {{"all-reduce", "All-reduce"},
                     {"all-to-all", "All-to-all"},
                     {"shift", "Shift"},
                     {"incast", "Incast"}},
         .access = member(&CollectiveSpec::kind)},
        {.key = "jobs.#.collectives.#.algorithm",
         .label = "Algorithm",
         .help = "NCCL runs one ring for each NIC of a node, each through all ranks.",
         .section = Section::Workload,
         .kind = ValueKind::Choice,
         .choices = {{"ring", "Ring"}},
         .access = member(&CollectiveSpec::algorithm),
         .inactive = needsAllReduce},
        {.key = "jobs.#.collectives.#.bytes",
         .label = "Size",
         .help = "As nccl-tests counts it: one rank's buffer. For a shift or incast, what each sender sends.",
         .section = Section::Workload,
         .kind = ValueKind::Size,
         .allowed = {1, 0x1p50},
         .slider = {0x1p10, 0x1p36},
         .scale = Scale::Logarithmic,
         .access = member(&CollectiveSpec::size)},
        {.key = "jobs.#.collectives.#.distance",
         .label = "Distance",
         .help = "How many ranks ahead each rank sends. A leaf's worth moves all traffic through the spines.",
         .section = Section::Workload,
         .kind = ValueKind::Count,
         .allowed = {-maxGpus, maxGpus},
         .slider = {1, 4096},
         .scale = Scale::Logarithmic,
         .access = member(&CollectiveSpec::distance),
         .inactive = needsShift},
    };
}

} // namespace stallscope
