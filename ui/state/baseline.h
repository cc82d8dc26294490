#pragma once

#include "ui/state/study_runner.h"

namespace stallscope::ui {

/// The scenario pinned as A, which the open one, B, is compared with.
class Baseline : public QObject {
    Q_OBJECT

public:
    Baseline(const Document& document, const StudyRunner& runner);

    /// Pins the document's scenario as it is now.
    void pin();
    void clear();
    const std::optional<Scenario>& scenario() const { return scenario_; }

signals:
    void changed();

private:
    const Document& document_;
    std::optional<Scenario> scenario_;
};

} // namespace stallscope::ui
