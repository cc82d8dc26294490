#pragma once

#include "ui/state/document.h"

namespace stallscope::ui {

/// For an action or a widget that would give a puzzle's faults away.
template <typename Control>
Control* disabledInPuzzles(Control* control, const Document& document) {
    const auto follow = [control, &document] { control->setEnabled(!document.hidesFaults()); };
    QObject::connect(&document, &Document::fileChanged, control, follow);
    follow();
    return control;
}

} // namespace stallscope::ui
