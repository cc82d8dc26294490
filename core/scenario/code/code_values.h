#pragma once

#include "core/base/ids.h"
#include "core/scenario/code/bit_string.h"

#include <string>
#include <string_view>

/// How a scenario code holds each kind of value, exactly and in few bits. A released format.
/// Reading throws std::out_of_range for bits that no writing gives.
namespace stallscope {

void writeCodeNumber(BitString& bits, double number);
double readCodeNumber(BitString& bits);

void writeCodeText(BitString& bits, std::string_view text);
std::string readCodeText(BitString& bits);

void writeCodeGpus(BitString& bits, const std::vector<GpuId>& gpus);
std::vector<GpuId> readCodeGpus(BitString& bits);

} // namespace stallscope
