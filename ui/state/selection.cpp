#include "ui/state/selection.h"

#include <algorithm>

namespace stallscope::ui {
namespace {

std::size_t indexWithin(std::size_t index, std::size_t count) {
    return count == 0 ? 0 : std::min(index, count - 1);
}

} // namespace

void Selection::select(std::string_view key, Indices indices) {
    if (indices == indicesFor(key)) {
        return;
    }
    if (isFaultKey(key)) {
        fault_ = indices[0];
    } else {
        indices_ = indices;
    }
    emit indicesChanged();
}

void Selection::revealFault(std::size_t fault) {
    select("faults", {fault});
    emit faultRevealed();
}

void Selection::keepWithin(const Scenario& scenario) {
    const std::size_t kept = indexWithin(job(), scenario.jobs.size());
    const std::size_t collectives = scenario.jobs.empty() ? 0 : scenario.jobs[kept].collectives.size();
    select("jobs", {kept, indexWithin(indices_[1], collectives)});
    select("faults", {indexWithin(fault_, scenario.faults.size())});
}

void Selection::selectElement(const std::string& name) {
    if (name != element_) {
        element_ = name;
        emit elementChanged();
    }
}

} // namespace stallscope::ui
