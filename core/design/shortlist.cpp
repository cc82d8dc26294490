#include "core/design/shortlist.h"

#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/design/design_space.h"

namespace stallscope {

void Shortlist::add(Scenario design, const std::string& name) {
    if (designs.size() >= maxShortlisted) {
        throw InputError({}, "a shortlist holds at most " + std::to_string(maxShortlisted) + " designs");
    }
    const std::string wanted = trimmed(name).empty() ? describeDesign(design) : name;
    design.name = wanted;
    for (int number = 2; std::ranges::count(designs, design.name, &Scenario::name) > 0; ++number) {
        design.name = wanted + " (" + std::to_string(number) + ")";
    }
    design.findings = {};
    designs.push_back(std::move(design));
}

std::optional<std::size_t> Shortlist::find(Scenario design) const {
    for (std::size_t index = 0; index < designs.size(); ++index) {
        design.name = designs[index].name;
        design.description = designs[index].description;
        if (design == designs[index]) {
            return index;
        }
    }
    return std::nullopt;
}

} // namespace stallscope
