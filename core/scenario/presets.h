#pragma once

#include "core/hardware/switch_chips.h"
#include "core/scenario/parameters/parameter.h"

namespace stallscope {

/// The keys of the two groups that the window always shows.
constexpr std::string_view networkPresets = "transport.protocol";
constexpr std::string_view workloadPresets = "jobs.#.workload";

struct PresetGroup {
    std::string_view title;
    std::string_view key; ///< of the control that it stands above
};

/// Published clusters, networks, workloads, libraries and timers, as settings that a scenario takes on.
struct Preset {
    std::string_view name; ///< on the command line
    std::string_view label;
    std::string_view help;
    PresetGroup group;
    std::vector<std::pair<const Parameter*, Value>> values;
};

std::span<const Preset> presets();
/// Throws InputError for an unknown name.
const Preset& findPreset(std::string_view name);
Scenario withPreset(Scenario scenario, const Preset& preset, std::size_t job = 0);
bool matchesPreset(const Scenario& scenario, const Preset& preset, std::size_t job);
/// Of a group, the one that the scenario differs least from. A workload's is always of the same kind.
const Preset& nearestPreset(const Scenario& scenario, std::string_view groupKey, std::size_t job);
/// "MRC", "RoCEv2 with changes"
std::string describeStack(const Scenario& scenario);
/// That of the nearest stack.
SwitchFamily switchFamilyOf(const Scenario& scenario);

/// Applies the named presets to the first job, and then `KEY=VALUE` texts, as the command line does.
Scenario withPresets(Scenario scenario, std::span<const std::string> names,
                     std::span<const std::string> assignments);

} // namespace stallscope
