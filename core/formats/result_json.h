#pragma once

#include "core/study/analysis/calculator.h"
#include "core/study/packet_study.h"
#include "core/study/result.h"
#include "core/study/scale_down.h"

#include <string>

/// The documents that `--json` prints. Their keys are a promise: add to them, never rename.
namespace stallscope {

enum class LinkDetail { Hottest, All };

std::string resultToJson(const Result& result, LinkDetail detail = LinkDetail::Hottest);
std::string checkToJson(const ScaleDown& scaleDown, const BothResults& results);
std::string calculationToJson(const StallCalculation& calculation);

} // namespace stallscope
