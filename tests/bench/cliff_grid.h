#pragma once

#include "core/base/random.h"
#include "core/scenario/scenario.h"

namespace stallscope::test {

/// An imported fabric has one job. It is given cable by cable, as one from a file is.
enum class Cluster { OneJob, ManyJobs, Imported };

/// Every topology, routing scheme, transport, workload, fault, and loss rate from 0 to 1, with one site or
/// two, at one size.
class CliffGrid {
public:
    /// An index into each axis.
    using Cell = std::vector<std::size_t>;

    CliffGrid(int gpus, Cluster cluster);

    std::size_t axisCount() const { return axes_.size(); }
    std::size_t lengthOf(std::size_t axis) const { return axes_[axis].size(); }
    /// There are too many cells to simulate them all.
    Cell draw(RandomStream& random) const;
    /// As `--set` takes them, with any preset and the number of jobs among them.
    std::string settingsOf(const Cell& cell) const;
    /// Throws InputError for a cell whose settings do not go together.
    Scenario scenarioOf(const Cell& cell) const;

private:
    int gpus_;
    bool isImported_;
    std::vector<std::vector<std::string>> axes_;
};

} // namespace stallscope::test
