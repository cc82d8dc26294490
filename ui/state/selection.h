#pragma once

#include "core/scenario/parameters/parameter.h"

#include <QObject>

#include <string>

namespace stallscope::ui {

/// What the user is looking at, shared by all views.
class Selection : public QObject {
    Q_OBJECT

public:
    /// The job that controls edit and figures describe.
    std::size_t job() const { return indices_[0]; }
    /// The elements that the controls for a key edit: the job and its collective, or the fault.
    Indices indicesFor(std::string_view key) const { return isFaultKey(key) ? Indices{fault_} : indices_; }
    void select(std::string_view key, Indices indices);
    /// Selects a fault, and asks for its controls to be shown.
    void revealFault(std::size_t fault);
    /// Falls back to the last job, collective or fault when the selected one is gone.
    void keepWithin(const Scenario& scenario);

    /// "leaf3", "leaf3-spine1", or empty. Unlike an id, a name keeps its meaning when the fabric grows.
    const std::string& element() const { return element_; }
    void selectElement(const std::string& name);

signals:
    void indicesChanged();
    void elementChanged();
    void faultRevealed();

private:
    static bool isFaultKey(std::string_view key) { return key.starts_with("faults"); }

    Indices indices_{};
    std::size_t fault_ = 0;
    std::string element_;
};

} // namespace stallscope::ui
