#pragma once

#include "core/design/design_search.h"
#include "core/design/shortlist_trial.h"

namespace stallscope {

std::string designSearchToJson(const DesignSearch& search);
std::string shortlistTrialToJson(const ShortlistTrial& trial);

} // namespace stallscope
