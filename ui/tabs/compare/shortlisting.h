#pragma once

#include "ui/state/workspace.h"

class QWidget;

namespace stallscope::ui {

/// Adds those that the shortlist lacks, each under a name that describes its network, in one undo step. The
/// notice board of the window around `source` tells what came of it.
void shortlistDesigns(Workspace& workspace, const QWidget& source, std::span<const Scenario> designs);

} // namespace stallscope::ui
