#pragma once

#include "ui/state/document.h"

class QWidget;

namespace stallscope::ui {

// Both ask where to save, and tell the notice board of the window around `source` how it went.

/// True once it is saved.
bool offerToSaveShortlist(QWidget& source, OpenShortlist& shortlist);
void offerToSaveBill(QWidget& source, const Document& document);

} // namespace stallscope::ui
