#pragma once

#include "core/review/sweep.h"

namespace stallscope {

/// With the points that have been simulated, in the order of their numbers.
std::string sweepToJson(const Sweep& sweep);

/// Part `number` of `count`, counted from 1.
struct Shard {
    std::size_t number = 1;
    std::size_t count = 1;

    bool operator==(const Shard&) const = default;
};

/// The first line of a shard's file. It holds all that the figures depend on.
struct ShardHeading {
    SweepPlan plan;
    Shard shard;
    std::string release;
};

// The lines of a shard's file, each one JSON object and a newline. Reading gives back the very same numbers,
// and throws InputError for any other text.

std::string headingToLine(const ShardHeading& heading);
ShardHeading headingFromLine(std::string_view line);
std::string pointToLine(std::size_t index, const SweepPoint& point);
std::pair<std::size_t, SweepPoint> pointFromLine(std::string_view line);

} // namespace stallscope
