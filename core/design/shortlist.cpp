#include "core/design/shortlist.h"

#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/design/design_space.h"

namespace stallscope {

void Shortlist::add(Scenario design, const std::string& name) {
    if (designs.size() >= maxShortlisted) {
        throw InputError({}, "a shortlist holds at most " + std::to_string(maxShortlisted) + " designs");
    }
    design.findings = {};
    designs.push_back(std::move(design));
    rename(designs.size() - 1, name);
}

void Shortlist::rename(std::size_t design, const std::string& name) {
    Scenario& own = designs.at(design);
    const std::string wanted = trimmed(name).empty() ? describeDesign(own) : name;
    own.name = wanted;
    for (int number = 2; std::ranges::count(designs, own.name, &Scenario::name) > 1; ++number) {
        own.name = wanted + " (" + std::to_string(number) + ")";
    }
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
