#pragma once

#include "app/cli/commands.h"
#include "core/design/shortlist.h"

namespace stallscope::cli {

/// The designs of a shortlist file, or else the one scenario, under no name. Presets and settings apply to
/// each.
Shortlist shortlistOf(const ScenarioOptions& options);
/// Overrides what the options give. Throws InputError.
void applyRequirements(const RequirementOptions& options, Shortlist& shortlist);

} // namespace stallscope::cli
