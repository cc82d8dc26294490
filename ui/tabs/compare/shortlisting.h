#pragma once

#include "ui/state/workspace.h"

class QWidget;

namespace stallscope::ui {

enum class Announce { Problems, Everything };

/// Adds those that the shortlist lacks, each under a name that describes its network, in one undo step. News
/// goes to the notice board of the window around `source`.
void shortlistDesigns(Workspace& workspace, const QWidget& source, std::span<const Scenario> designs,
                      Announce announce);

} // namespace stallscope::ui
