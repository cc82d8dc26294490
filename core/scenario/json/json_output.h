#pragma once

#include "core/scenario/parameters/parameter.h"

#include <nlohmann/json.hpp>

/// What the writers of JSON share.
namespace stallscope {

/// Keeps its keys in the order in which they were added.
using OrderedJson = nlohmann::ordered_json;

/// Both end with a newline, and replace bytes that are not UTF-8.
std::string documentText(const OrderedJson& json);
std::string oneLineText(const OrderedJson& json);

/// A whole number has no point, and an automatic value is null.
OrderedJson valueToJson(const Value& value);

template <typename Item>
OrderedJson orNull(const std::optional<Item>& item) {
    return item ? OrderedJson(*item) : OrderedJson();
}

} // namespace stallscope
