#pragma once

#include "core/scenario/efficiency_curve.h"
#include "core/workload/collectives/collectives.h"

namespace stallscope {

/// Puts a job's plan together node by node. Each call that adds a node gives its number.
class PlanBuilder {
public:
    using Nodes = std::vector<std::uint32_t>;

    /// A collective whose phases are in the plan, ready to be executed at any number of places.
    struct Prepared {
        std::string label;
        std::vector<std::uint32_t> phases;
        Bytes size;
        double busFactor = 1;
    };

    PlanBuilder(const RankLayout& layout, const TransportSpec& transport)
        : layout_(layout), chunk_(transport.operationSize),
          efficiency_(transport.efficiencyBySize), plan_{.ranks = layout.ranks()} {}

    Prepared prepare(std::string label, const CollectiveSpec& collective,
                     const std::vector<std::vector<Rank>>& groups);
    Prepared prepare(std::string label, Schedule schedule, Bytes size, double factor);

    std::uint32_t compute(Seconds time, Nodes after, double bubbleShare = 0);
    std::uint32_t collective(const Prepared& prepared, Nodes after, std::uint32_t repeats = 1,
                             double bubbleShare = 0);
    std::uint32_t bubble(Nodes after);

    /// The ranks from `count` on idle, and no barrier waits for them.
    void useOnly(std::uint32_t count) { plan_.ranks = count; }
    void note(std::string text) { plan_.notes.push_back(std::move(text)); }
    JobPlan finish() { return std::move(plan_); }

private:
    std::uint32_t add(PlanNode node);

    const RankLayout& layout_;
    Bytes chunk_;
    EfficiencyCurve efficiency_;
    JobPlan plan_;
};

} // namespace stallscope
