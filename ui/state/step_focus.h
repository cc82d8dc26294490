#pragma once

#include "core/flow/step_id.h"
#include "ui/state/selection.h"
#include "ui/state/study_runner.h"

namespace stallscope::ui {

/// The step whose timeline and critical path are on show.
class StepFocus : public QObject {
    Q_OBJECT

public:
    StepFocus(const StudyRunner& /*runner*/, const Selection& /*selection*/) {}

    /// The step that the user has opened, of the selected job. Unset for the typical one.
    std::optional<StepId> opened() const { return opened_; }

private:
    std::optional<StepId> opened_;
};

} // namespace stallscope::ui
