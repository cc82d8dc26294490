#pragma once

#include "core/scenario/json/json_problems.h"

namespace stallscope::test {

inline std::string textOf(const std::vector<LineProblem>& problems) {
    std::string text;
    for (const LineProblem& problem : problems) {
        text += problem.text + '\n';
    }
    return text;
}

} // namespace stallscope::test
