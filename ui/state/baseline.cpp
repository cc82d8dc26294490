#include "ui/state/baseline.h"

namespace stallscope::ui {

Baseline::Baseline(const Document& document, const StudyRunner& /*runner*/) : document_(document) {}

void Baseline::pin() {
    scenario_ = document_.scenario();
    emit changed();
}

void Baseline::clear() {
    scenario_.reset();
    emit changed();
}

} // namespace stallscope::ui
