#pragma once

#include <string>

namespace stallscope {

/// A JSON Schema, draft 2020-12, made from the parameter table.
std::string scenarioSchema();

} // namespace stallscope
