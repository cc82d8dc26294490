#pragma once

#include "core/scenario/parameters/parameter.h"

namespace stallscope {

constexpr int defaultSweepValues = 20;
constexpr int maxSweepValues = 1000;

/// One parameter and the values that it takes.
struct SweepAxis {
    Setting setting;
    std::vector<Value> values;

    bool operator==(const SweepAxis& other) const {
        return setting.path() == other.setting.path() && values == other.values;
    }
};

/// Whether values from `low` to `high` are best spaced by ratio.
bool spacesByRatio(const Parameter& parameter, double low, double high);
/// Whether people count from `low` to `high` in doublings.
bool countsInDoublings(const Parameter& parameter, double low, double high);

/// What is swept when no values are given, as `readSweepAxis` reads it: every choice, or a range that suits
/// the scenario. Empty for text.
std::string usualSweepValues(const Setting& setting, const Scenario& scenario);

/// Reads a list, "ecmp, spray", or a range, "8..4096" or "8..4096@10". A range has `count` values unless it
/// says otherwise. They are round, and fewer where whole numbers run out. Empty text stands for the usual
/// values. Throws InputError, naming the key, for a value that is not allowed or a setting that the scenario
/// lacks.
SweepAxis readSweepAxis(const Setting& setting, std::string_view text, const Scenario& scenario,
                        int count = defaultSweepValues);

} // namespace stallscope
