#pragma once

#include "core/review/remedies.h"

namespace stallscope {

/// Collects the remedies for one job.
class RemedyList {
public:
    RemedyList(const Scenario& scenario, const Fabric& fabric, std::size_t job, bool runsOutOfRetries)
        : scenario_(scenario), fabric_(fabric), job_(job), runsOutOfRetries_(runsOutOfRetries) {}

protected:
    /// Leaves out one that changes nothing.
    template <typename Edit>
    void add(RemedyKind kind, std::string title, std::string change, Edit edit) {
        Scenario next = scenario_;
        edit(next);
        if (next != scenario_) {
            remedies_.push_back({kind, std::move(title), std::move(change), std::move(next)});
        }
    }

    const Scenario& scenario_;
    const Fabric& fabric_;
    std::size_t job_;
    bool runsOutOfRetries_;
    std::vector<Remedy> remedies_;
};

/// Those of `listRemedies` that change the routing, the transport or the timer.
std::vector<Remedy> listNetworkRemedies(const Scenario& scenario, const Fabric& fabric, std::size_t job,
                                        bool runsOutOfRetries);

} // namespace stallscope
