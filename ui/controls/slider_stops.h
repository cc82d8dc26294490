#pragma once

#include "core/scenario/parameters/parameter.h"

#include <vector>

namespace stallscope::ui {

/// The values at which a parameter's slider rests, all of them round, in ascending order. Empty for a
/// parameter with no slider.
std::vector<Value> sliderStops(const Parameter& parameter);

/// The stop closest to a value, which may have been typed between two or beyond the ends.
std::size_t nearestStop(const std::vector<Value>& stops, const Value& value, Scale scale);

} // namespace stallscope::ui
