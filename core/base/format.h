#pragma once

#include "core/base/units.h"

#include <string>
#include <string_view>

/// Figures as people read them, the same in the window and on the command line. UTF-8, in any locale.
namespace stallscope {

/// "131,072"
std::string formatCount(double count);
/// "1 GPU", "256 GPUs"
std::string formatCount(double count, std::string_view singular, std::string_view plural = {});
/// A count to three digits: "261", "34,400,000"
std::string formatRoughly(double count);
/// A count to three digits, as tokens and parameters are given: "950", "52.4k", "16.8M", "405B", "15.6T"
std::string formatLargeCount(double count);
/// At most `digits` significant digits: "0.5", "1,250", "3.9e-8".
std::string formatNumber(double value, int digits = 3);
/// "2.4e-4"
std::string formatScientific(double value);
/// The shortest text that reads back as the same number.
std::string formatExact(double value);
/// "412 µs", "38 ms", "2 h 14 min"
std::string formatDuration(Seconds time);
/// "256 KiB", "1.5 GB"
std::string formatBytes(Bytes size);
/// "60.7 GB": decimal, as a GPU's memory is given.
std::string formatGigabytes(double bytes);
/// "63.2%", ">99.99%", "3.9e-8". Only exact certainty reads "100%".
std::string formatProbability(Probability chance);
/// A ratio that may pass 1: "12%", "300%".
std::string formatPercent(double ratio);
/// "$0.42", "$12,300"
std::string formatMoney(double amount);
/// The same, but short from a million on: "$44.2M"
std::string formatCost(Money amount);
/// "24.9 W", "1.87 MW"
std::string formatPower(Watts power);

} // namespace stallscope
