#pragma once

#include "core/flow/mishaps.h"
#include "core/flow/wire.h"

namespace stallscope {

/// One connection, as far as its losses depend on it.
struct Exposure {
    WireMessage message;
    int links = 0;
    /// One message with the path to itself.
    Seconds soloTime{};
};

/// What the scenario's loss costs a connection, by kind of mishap.
ByMishap<Setback> setbacksOf(const Exposure& exposure, const Scenario& scenario);

/// How many chances of loss a message has, in the unit of the scenario's loss rate.
double lossTrials(const Exposure& exposure, const Scenario& scenario);

} // namespace stallscope
