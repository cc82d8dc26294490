#pragma once

#include "core/scenario/scenario.h"

#include <string_view>

namespace stallscope {

/// What the `at` of a fault names, judged by its spelling alone.
enum class PlaceKind { Unreadable, Random, Gpu, Node, Switch, Link };

PlaceKind placeKindOf(std::string_view at);
bool canStrike(FaultKind kind, PlaceKind place);
/// "a GPU or a node, such as gpu17 or node2"
std::string_view describePlaces(FaultKind kind);

} // namespace stallscope
