#pragma once

#include "core/cost/bill.h"

namespace stallscope {

/// A line for each part, and no total, so that columns can be summed.
std::string billToCsv(const Bill& bill);
std::string billToJson(const Bill& bill);

} // namespace stallscope
