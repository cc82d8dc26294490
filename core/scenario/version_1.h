#pragma once

#include "core/scenario/parameters/parameter.h"

#include <set>

/// Migrates what was stored in format version 1, so that it describes the same cluster as it did then.
namespace stallscope {

/// What version 1 took for a key that a file or code left out, where that is not today's default.
std::optional<std::string_view> defaultInVersion1(std::string_view key);

enum class Version1Part {
    All,
    /// The settings that decide which switches there are, and so what a fault's place means.
    Switches,
};

/// Gives those values to all settings but the ones whose paths are `given`.
void applyVersion1Defaults(Scenario& scenario, Version1Part part, const std::set<std::string>& given = {});

} // namespace stallscope
