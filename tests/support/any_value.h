#pragma once

#include "core/scenario/parameters/parameter.h"
#include "tests/support/properties.h"

namespace stallscope::test {

/// Inside a property: an allowed value.
inline Value anyValueOf(const Parameter& parameter) {
    const double low = parameter.allowed.low;
    const double high = parameter.allowed.high;
    const double number = low + (high - low) * std::pow(anyOf(0, 1000) / 1000.0, 8);
    switch (parameter.kind) {
    case ValueKind::Count:
    case ValueKind::Size:
        return std::round(number);
    case ValueKind::Number:
    case ValueKind::Probability:
        return std::min(number, high);
    case ValueKind::Choice:
        return std::string(
            parameter.choices[anyOf(0, static_cast<int>(parameter.offeredChoices().size()) - 1)].name);
    case ValueKind::Flag:
        return anyOf(0, 1) == 1;
    case ValueKind::Text:
        return std::string(anyOf({"", "leaf0", "é \"quoted\" // not a comment, ]"}));
    case ValueKind::GpuList:
        return std::vector<GpuId>{0};
    }
    return {};
}

} // namespace stallscope::test
