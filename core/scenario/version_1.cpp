#include "core/scenario/version_1.h"

#include "core/scenario/parameters/lists.h"
#include "core/scenario/parameters/value_text.h"

#include <algorithm>

namespace stallscope {

std::optional<std::string_view> defaultInVersion1(std::string_view key) {
    using Entry = std::pair<std::string_view, std::string_view>;
    static constexpr auto defaults = std::to_array<Entry>({
        {"fabric.gpus_per_node", "8"},
        {"fabric.planes", "1"},
        {"fabric.nics_per_leaf", "32"},
        {"fabric.switch_radix", "64"},
        {"fabric.link_gbps", "400 Gb/s"},
        {"fabric.scale_up_gbps", "3600 Gb/s"},
        {"transport.protocol", "go-back-n"},
        {"jobs.#.collectives.#.algorithm", "ring"},
        {"jobs.#.model.tflops", "500"},
        // Version 1 had no key for these.
        {"fabric.parallel_cables", "off"},
        {"fabric.scale_up_efficiency", "1"},
        {"transport.backoff", "off"},
        {"loss.fec_interleave", "1"},
        {"reliability.enabled", "off"},
        {"library.algorithm", "ring"},
        {"library.protocol", "ideal"},
        {"library.channels_per_nic", "1"},
        {"library.nvls", "off"},
        {"jobs.#.model.sequence_parallel", "off"},
        {"jobs.#.model.gradient_precision", "bf16"},
        {"jobs.#.model.rank_order", "tp-cp-ep-pp-dp"},
    });
    const auto* found = std::ranges::find(defaults, key, &Entry::first);
    return found == defaults.end() ? std::nullopt : std::optional(found->second);
}

void applyVersion1Defaults(Scenario& scenario, Version1Part part, const std::set<std::string>& given) {
    constexpr std::array switchKeys{"fabric.planes", "fabric.nics_per_leaf", "fabric.switch_radix",
                                    "fabric.parallel_cables"};
    for (const Parameter& parameter : parameters()) {
        if (part == Version1Part::Switches && std::ranges::count(switchKeys, parameter.key) == 0) {
            continue;
        }
        const std::optional<std::string_view> text = defaultInVersion1(parameter.key);
        for (const Setting& setting : text ? settingsOf(parameter, scenario) : std::vector<Setting>()) {
            // An imported fabric has set some already.
            if (!given.contains(setting.path()) && setting.valueIn(scenario) == setting.defaultValue()) {
                setting.assign(scenario, parseValue(setting, *text));
            }
        }
    }
}

} // namespace stallscope
