#pragma once

#include "tests/support/checks.h"

#include <rapidcheck.h>

namespace stallscope::test {

/// Checks a property on 200 cases, the same each time unless RC_PARAMS gives another seed.
template <typename Property>
bool holds(Property property) {
    if (qEnvironmentVariableIsEmpty("RC_PARAMS")) {
        qputenv("RC_PARAMS", "seed=1 max_success=200");
    }
    return rc::check(property);
}

/// Inside a property: from `low` to `high`, both included. It shrinks towards `low`.
inline int anyOf(int low, int high) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

template <typename Item>
Item anyOf(std::initializer_list<Item> items) {
    return std::data(items)[anyOf(0, static_cast<int>(items.size()) - 1)];
}

} // namespace stallscope::test
