#pragma once

#include "core/scenario/parameters/parameter.h"
#include "core/scenario/scenario.h"

#include <string_view>

namespace stallscope {

/// A fault of links may also be at a switch, GPU or node, for all its links.
enum class FaultTarget { Hosts, Links, Switches };

/// All that is said about one kind of fault outside the engines.
struct FaultType {
    Choice choice;
    FaultTarget target = FaultTarget::Hosts;
    /// A few letters for a picture: "slow ×1.3".
    std::string (*tag)(const FaultSpec&) = nullptr;
    /// The share of its rate that each of its links keeps for a whole run. Null for one that leaves the rate.
    double (*health)(const FaultSpec&) = nullptr;
};

/// In the order of `FaultKind`.
std::span<const FaultType> faultTypes();
const FaultType& typeOf(FaultKind kind);

/// What the `at` of a fault names, judged by its spelling alone.
enum class PlaceKind { Unreadable, Random, Gpu, Node, Switch, Link };

PlaceKind placeKindOf(std::string_view at);
bool canAffect(FaultKind kind, PlaceKind place);
/// "a GPU or a node, such as gpu17 or node2"
std::string_view describePlaces(FaultKind kind);
/// Of the flapping ones. 0 without any.
Seconds longestOutageOf(std::span<const FaultSpec> faults);

} // namespace stallscope
