#pragma once

#include "core/scenario/parameters/parameter.h"

#include <type_traits>

/// Turns a pointer to a member of the scenario into a parameter's getter and setter. For the table only.
namespace stallscope::accessors {

/// The part of a scenario, const or not, that holds members of `Owner`.
template <typename Owner, typename AnyScenario>
auto& partOf(AnyScenario& scenario, [[maybe_unused]] Indices at) {
    if constexpr (std::is_same_v<Owner, FabricSpec>) {
        return scenario.fabric;
    } else if constexpr (std::is_same_v<Owner, RoutingSpec>) {
        return scenario.routing;
    } else if constexpr (std::is_same_v<Owner, TransportSpec>) {
        return scenario.transport;
    } else if constexpr (std::is_same_v<Owner, LibrarySpec>) {
        return scenario.library;
    } else if constexpr (std::is_same_v<Owner, LossSpec>) {
        return scenario.loss;
    } else if constexpr (std::is_same_v<Owner, ReliabilitySpec>) {
        return scenario.reliability;
    } else if constexpr (std::is_same_v<Owner, PriceSpec>) {
        return scenario.prices;
    } else if constexpr (std::is_same_v<Owner, JobSpec>) {
        return scenario.jobs.at(at[0]);
    } else if constexpr (std::is_same_v<Owner, CollectiveSpec>) {
        return scenario.jobs.at(at[0]).collectives.at(at[1]);
    } else if constexpr (std::is_same_v<Owner, ModelSpec>) {
        return scenario.jobs.at(at[0]).model;
    } else if constexpr (std::is_same_v<Owner, InferenceSpec>) {
        return scenario.jobs.at(at[0]).inference;
    } else if constexpr (std::is_same_v<Owner, FaultSpec>) {
        return scenario.faults.at(at[0]);
    } else {
        return scenario;
    }
}

template <typename Field>
constexpr bool isHeldAsIs = std::is_same_v<Field, bool> || std::is_same_v<Field, std::string> ||
                            std::is_same_v<Field, std::vector<GpuId>>;

/// An enum travels as its number here; Setting swaps that for the choice's name.
template <typename Field>
Value toValue(const Field& field) {
    if constexpr (isHeldAsIs<Field>) {
        return field;
    } else if constexpr (requires { field.has_value(); }) {
        return field ? toValue(*field) : Value{};
    } else if constexpr (std::is_same_v<Field, Bytes>) {
        return field.asDouble();
    } else if constexpr (std::is_same_v<Field, DataRate>) {
        return field.gbps;
    } else if constexpr (std::is_same_v<Field, Distance>) {
        return field.km;
    } else if constexpr (requires { field.value; }) {
        return field.value;
    } else if constexpr (requires { field.count(); }) {
        return field.count();
    } else {
        return static_cast<double>(field);
    }
}

template <typename Field>
Field fromValue(const Value& value) {
    if constexpr (isHeldAsIs<Field>) {
        return std::get<Field>(value);
    } else if constexpr (requires(Field field) { field.has_value(); }) {
        return std::holds_alternative<Automatic>(value) ? Field{}
                                                        : Field{fromValue<typename Field::value_type>(value)};
    } else if constexpr (std::is_same_v<Field, Bytes>) {
        return Bytes{fromValue<std::int64_t>(value)};
    } else if constexpr (std::is_enum_v<Field>) {
        return static_cast<Field>(fromValue<int>(value));
    } else if constexpr (std::is_arithmetic_v<Field>) {
        return static_cast<Field>(std::get<double>(value));
    } else {
        return Field{std::get<double>(value)};
    }
}

template <typename Owner, typename Field>
Accessor member(Field Owner::*field) {
    return {
        [field](const Scenario& scenario, Indices at) { return toValue(partOf<Owner>(scenario, at).*field); },
        [field](Scenario& scenario, Indices at, const Value& value) {
            partOf<Owner>(scenario, at).*field = fromValue<Field>(value);
        }};
}

} // namespace stallscope::accessors
