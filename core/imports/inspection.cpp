#include "core/imports/inspection.h"

#include "core/base/format.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/fabric/inventory.h"
#include "core/scenario/custom_fabric.h"

#include <nlohmann/json.hpp>

namespace stallscope {
namespace {

using Contents = nlohmann::ordered_json;

Contents contentsOf(const OpenedFile& file) {
    Contents contents{{"format", nameOf(file.format)}};
    const Scenario& scenario = file.scenario;
    if (const std::optional<Cabling>& cabling = file.cabling) {
        contents["endpoints"] = cabling->endpointCount();
        contents["switches"] = cabling->switchCount() + cabling->scaleUpSwitches;
        contents["links"] = cabling->cables().size() + cabling->scaleUpLinks + cabling->uselessCables();
        contents["nvswitches"] = cabling->scaleUpSwitches;
    } else {
        contents["name"] = scenario.name;
        contents["gpus"] = scenario.fabric.gpus;
        contents["jobs"] = scenario.jobs.size();
        contents["faults"] = scenario.faults.size();
    }
    contents["tiers"] = countTiers(scenario.fabric);
    if (const CustomFabric* custom = scenario.fabric.custom.get()) {
        contents["nodes"] = custom->nodes.size();
        contents["leaves"] = custom->switches[0].size();
        contents["spines"] = custom->switches[1].size();
        contents["cores"] = custom->switches[2].size();
        contents["nic_gbps"] = custom->nicRate.gbps;
        contents["assumptions"] = custom->assumptions;
    }
    return contents;
}

} // namespace

std::vector<std::pair<std::string, std::string>> describeContents(const OpenedFile& file) {
    std::vector<std::pair<std::string, std::string>> rows;
    const Contents contents = contentsOf(file);
    for (const auto& member : contents.items()) {
        std::string label = member.key();
        for (const Contents& value : member.value()) {
            rows.emplace_back(std::exchange(label, {}), value.is_number()
                                                            ? formatNumber(value.get<double>(), 9)
                                                            : value.get<std::string>());
        }
    }
    return rows;
}

std::string contentsToJson(const OpenedFile& file) {
    Contents root{{"version", productVersion()}};
    root.update(contentsOf(file));
    return root.dump(2, ' ', false, Contents::error_handler_t::replace) + "\n";
}

} // namespace stallscope
