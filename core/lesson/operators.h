#pragma once

#include "core/lesson/reading.h"

#include <string_view>

/// What the operators of an expression do to values and units. They throw InputError where units do not fit.
namespace stallscope {

/// `symbol` is one of + - * /
Reading calculate(char symbol, const Reading& left, const Reading& right);
/// `symbol` is one of < <= > >= == !=
bool compareReadings(std::string_view symbol, const Reading& left, const Reading& right);
bool truthOf(const Reading& reading);
double numberOf(const Reading& reading);

} // namespace stallscope
