#pragma once

#include "core/design/requirements.h"

namespace stallscope {

constexpr std::size_t maxShortlisted = 6;

/// The designs of a review, and what is asked of them.
struct Shortlist {
    /// In the user's words. May be empty.
    std::string question;
    Requirements requirements;
    /// Each is called by its scenario's name. The first is the baseline: slowdowns count from its ideal
    /// fabric, and a report's search starts from it.
    std::vector<Scenario> designs;

    /// Under that name, with a number added where another has it. Throws InputError when the list is full.
    void add(Scenario design, const std::string& name);
    /// Likewise. An empty name gives one that describes the network.
    void rename(std::size_t design, const std::string& name);
    /// The index of a design that differs from this one at most in name and description.
    std::optional<std::size_t> find(Scenario design) const;
    bool operator==(const Shortlist&) const = default;
};

} // namespace stallscope
