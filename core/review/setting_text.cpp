#include "core/review/setting_text.h"

#include "core/base/text.h"
#include "core/scenario/editing.h"
#include "core/scenario/jobs.h"
#include "core/scenario/parameters/value_text.h"

namespace stallscope {

std::string labelOf(const Setting& setting, const Scenario& scenario) {
    const std::string_view key = setting.parameter->key;
    const std::size_t outer = setting.indices[0];
    std::vector<std::string> owners;
    if (key.starts_with("faults.") && scenario.faults.size() > 1) {
        owners.push_back("fault " + std::to_string(outer + 1));
    }
    if (key.starts_with("jobs.") && scenario.jobs.size() > 1) {
        owners.push_back(jobName(scenario, outer));
    }
    if (key.starts_with("jobs.#.collectives.") && scenario.jobs.at(outer).collectives.size() > 1) {
        owners.push_back("collective " + std::to_string(setting.indices[1] + 1));
    }
    return std::string(setting.parameter->label) + (owners.empty() ? "" : " (" + join(owners, ", ") + ")");
}

std::string describeValue(const Parameter& parameter, const Value& value) {
    constexpr std::size_t longestList = 40;
    std::string text = formatValue(parameter, value);
    if (const auto choice = std::ranges::find(parameter.choices, text, &Choice::name);
        choice != parameter.choices.end()) {
        return std::string(choice->label);
    }
    if (parameter.kind == ValueKind::GpuList && text.size() > longestList) {
        return text.substr(0, text.rfind(',', longestList)) + ", …";
    }
    return text.empty() ? "none" : text;
}

} // namespace stallscope
