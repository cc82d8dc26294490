#pragma once

#include "core/scenario/custom_fabric.h"

#include <nlohmann/json_fwd.hpp>

/// The `fabric.custom` of a scenario file.
namespace stallscope {

/// Throws InputError.
CustomFabric customFabricFromJson(const nlohmann::json& json);
nlohmann::ordered_json customFabricToJson(const CustomFabric& fabric);

} // namespace stallscope
