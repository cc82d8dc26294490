#include "core/review/input_differences.h"

#include "core/base/format.h"
#include "core/review/setting_text.h"
#include "core/scenario/custom_fabric.h"
#include "core/scenario/editing.h"
#include "core/scenario/jobs.h"

namespace stallscope {
namespace {

constexpr auto absentElement = "none";

/// For each of B's elements, A's that it stands for.
using Partners = std::vector<std::optional<std::size_t>>;

/// Taking one element out shifts the rest, so equal ones pair up first, and then those that pass each test.
template <typename Element, typename... Tests>
Partners findPartners(const std::vector<Element>& a, const std::vector<Element>& b, Tests... tests) {
    Partners partners(b.size());
    const auto pairBy = [&](auto isLike) {
        for (std::size_t inB = 0; inB < b.size(); ++inB) {
            for (std::size_t inA = 0; inA < a.size() && !partners[inB]; ++inA) {
                if (isLike(a[inA], b[inB]) && std::ranges::count(partners, std::optional(inA)) == 0) {
                    partners[inB] = inA;
                }
            }
        }
    };
    pairBy(std::equal_to{});
    (pairBy(tests), ...);
    return partners;
}

constexpr auto anyTwo = [](const auto&, const auto&) { return true; };
constexpr auto ofOneKind = [](const auto& left, const auto& right) { return left.kind == right.kind; };

Partners partnersOfJobs(const Scenario& a, const Scenario& b) {
    const auto ofOneName = [](const JobSpec& left, const JobSpec& right) {
        return !left.name.empty() && left.name == right.name;
    };
    if (a.jobs.size() == b.jobs.size() &&
        std::ranges::equal(a.jobs, b.jobs, {}, &JobSpec::name, &JobSpec::name)) {
        Partners inPlace;
        for (std::size_t job = 0; job < b.jobs.size(); ++job) {
            inPlace.emplace_back(job);
        }
        return inPlace;
    }
    return findPartners(a.jobs, b.jobs, ofOneName, anyTwo);
}

std::string summaryOfJob(const Scenario& scenario, Indices at) {
    const JobSpec& job = scenario.jobs[at[0]];
    return (job.name.empty() ? "" : job.name + ", ") + formatCount(jobSizes(scenario)[at[0]], "GPU");
}

std::string summaryOfCollective(const Scenario& scenario, Indices at) {
    const CollectiveSpec& collective = scenario.jobs[at[0]].collectives[at[1]];
    return std::string(choiceOf("jobs.0.collectives.0.kind", collective.kind).label) + " of " +
           formatBytes(collective.size);
}

std::string summaryOfFault(const Scenario& scenario, Indices at) {
    const FaultSpec& fault = scenario.faults[at[0]];
    return std::string(choiceOf("faults.0.kind", fault.kind).label) + " at " + fault.at;
}

struct ElementList {
    std::string path;   ///< "jobs.0.collectives"
    std::string noun;   ///< "Collective"
    std::string prefix; ///< of its parameters' keys
    std::string (*summary)(const Scenario&, Indices) = nullptr;
    std::size_t sizeInA = 0;
    Partners partners;
    /// For a list inside a job, that job in A and in B.
    std::optional<std::pair<std::size_t, std::size_t>> job;

    Indices inA(std::size_t index) const { return job ? Indices{job->first, index} : Indices{index}; }
    Indices inB(std::size_t index) const { return job ? Indices{job->second, index} : Indices{index}; }
};

std::string summaryOfFabric(const CustomFabric& fabric) {
    return formatCount(static_cast<double>(fabric.switchCount()), "switch", "switches") + ", " +
           formatCount(static_cast<double>(fabric.cableCount()), "cable");
}

class DifferenceFinder {
public:
    DifferenceFinder(const Scenario& a, const Scenario& b) : a_(a), b_(b) {}

    std::vector<InputDifference> findAll() {
        compareSettings("", {}, {});
        if (a_.fabric.custom && b_.fabric.custom && a_.fabric.custom != b_.fabric.custom) {
            found_.push_back({"fabric.custom", "Imported fabric", summaryOfFabric(*a_.fabric.custom),
                              summaryOfFabric(*b_.fabric.custom)});
        }
        const Partners jobs = partnersOfJobs(a_, b_);
        compareList({"jobs", "Job", "jobs.#.", summaryOfJob, a_.jobs.size(), jobs});
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            if (jobs[job] && a_.jobs[*jobs[job]].workload == Workload::Collectives &&
                b_.jobs[job].workload == Workload::Collectives) {
                compareCollectives(*jobs[job], job);
            }
        }
        compareList({"faults", "Fault", "faults.#.", summaryOfFault, a_.faults.size(),
                     findPartners(a_.faults, b_.faults, ofOneKind)});
        return std::move(found_);
    }

private:
    void compareCollectives(std::size_t jobInA, std::size_t jobInB) {
        const std::vector<CollectiveSpec>& before = a_.jobs[jobInA].collectives;
        compareList({"jobs." + std::to_string(jobInB) + ".collectives", "Collective", "jobs.#.collectives.#.",
                     summaryOfCollective, before.size(),
                     findPartners(before, b_.jobs[jobInB].collectives, ofOneKind, anyTwo),
                     std::pair(jobInA, jobInB)});
    }

    /// Those directly under `prefix`, and not in a list within it.
    void compareSettings(std::string_view prefix, Indices inA, Indices inB) {
        for (const Parameter& parameter : parameters()) {
            if (!parameter.key.starts_with(prefix) || parameter.key == "name" ||
                parameter.key == "description" ||
                parameter.key.find('#', prefix.size()) != std::string_view::npos) {
                continue;
            }
            const Setting before{&parameter, inA};
            const Setting after{&parameter, inB};
            if (before.valueIn(a_) != after.valueIn(b_) && (before.appliesTo(a_) || after.appliesTo(b_))) {
                found_.push_back({after.path(), labelOf(after, b_),
                                  describeValue(parameter, before.valueIn(a_)),
                                  describeValue(parameter, after.valueIn(b_))});
            }
        }
    }

    void compareList(const ElementList& list) {
        const auto add = [&](std::size_t index, std::string inA, std::string inB) {
            found_.push_back({list.path + "." + std::to_string(index),
                              list.noun + " " + std::to_string(index + 1), std::move(inA), std::move(inB)});
        };
        for (std::size_t index = 0; index < list.sizeInA; ++index) {
            if (std::ranges::count(list.partners, std::optional(index)) == 0) {
                add(index, list.summary(a_, list.inA(index)), absentElement);
            }
        }
        std::vector<std::size_t> order;
        for (std::size_t index = 0; index < list.partners.size(); ++index) {
            if (const std::optional<std::size_t> partner = list.partners[index]) {
                order.push_back(*partner);
                compareSettings(list.prefix, list.inA(*partner), list.inB(index));
            } else {
                add(index, absentElement, list.summary(b_, list.inB(index)));
            }
        }
        if (!std::ranges::is_sorted(order)) {
            const std::string changed = countedFromOne(order);
            std::ranges::sort(order);
            found_.push_back({list.path, list.noun + " order", countedFromOne(order), changed});
        }
    }

    static std::string countedFromOne(const std::vector<std::size_t>& indices) {
        std::string text;
        for (const std::size_t index : indices) {
            text += (text.empty() ? "" : ", ") + std::to_string(index + 1);
        }
        return text;
    }

    const Scenario& a_;
    const Scenario& b_;
    std::vector<InputDifference> found_;
};

} // namespace

std::vector<InputDifference> listDifferences(const Scenario& a, const Scenario& b) {
    return DifferenceFinder(a, b).findAll();
}

std::optional<std::size_t> findJobInA(const Scenario& a, const Scenario& b, std::size_t jobInB) {
    return partnersOfJobs(a, b).at(jobInB);
}

} // namespace stallscope
