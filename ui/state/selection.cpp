#include "ui/state/selection.h"

#include <algorithm>

namespace stallscope::ui {
namespace {

std::size_t indexWithin(std::size_t index, std::size_t count) {
    return count == 0 ? 0 : std::min(index, count - 1);
}

} // namespace

void Selection::selectIndices(Indices indices) {
    if (indices != indices_) {
        indices_ = indices;
        emit indicesChanged();
    }
}

void Selection::keepWithin(const Scenario& scenario) {
    const std::size_t kept = indexWithin(job(), scenario.jobs.size());
    const std::size_t collectives = scenario.jobs.empty() ? 0 : scenario.jobs[kept].collectives.size();
    selectIndices({kept, indexWithin(indices_[1], collectives)});
}

void Selection::selectElement(const std::string& name) {
    if (name != element_) {
        element_ = name;
        emit elementChanged();
    }
}

} // namespace stallscope::ui
