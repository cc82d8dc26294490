#pragma once

#include "core/study/result.h"

#include <string>
#include <vector>

namespace stallscope::test {

/// A figure that is known from elsewhere.
struct Reference {
    std::string name;
    /// As `Trial::settings`.
    std::string settings;
    double value = 0;
    /// Reads the same figure from a result's first job.
    double (*figure)(const JobResult&) = nullptr;
};

struct ReferenceSet {
    std::string title;
    /// Where the figures come from, in Markdown.
    std::string source;
    std::string unit;
    std::vector<Reference> references;
};

std::vector<ReferenceSet> referenceSets();

} // namespace stallscope::test
