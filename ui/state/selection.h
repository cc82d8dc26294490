#pragma once

#include "core/scenario/parameter.h"

#include <QObject>

#include <string>

namespace stallscope::ui {

/// What the user is looking at, shared by all views.
class Selection : public QObject {
    Q_OBJECT

public:
    /// The job and the collective that controls edit and figures describe.
    Indices indices() const { return indices_; }
    std::size_t job() const { return indices_[0]; }
    void selectIndices(Indices indices);
    /// Falls back to the last job or collective when the selected one is gone.
    void keepWithin(const Scenario& scenario);

    /// "leaf3", "leaf3-spine1", or empty. Unlike an id, a name keeps its meaning when the fabric grows.
    const std::string& element() const { return element_; }
    void selectElement(const std::string& name);

signals:
    void indicesChanged();
    void elementChanged();

private:
    Indices indices_{};
    std::string element_;
};

} // namespace stallscope::ui
