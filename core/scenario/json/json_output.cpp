#include "core/scenario/json/json_output.h"

#include <cmath>

namespace stallscope {

std::string documentText(const OrderedJson& json) {
    return json.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

std::string oneLineText(const OrderedJson& json) {
    return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

OrderedJson valueToJson(const Value& value) {
    if (const auto* number = std::get_if<double>(&value)) {
        const bool isWhole = *number == std::floor(*number);
        return isWhole ? OrderedJson(static_cast<std::int64_t>(*number)) : OrderedJson(*number);
    }
    if (const auto* flag = std::get_if<bool>(&value)) {
        return *flag;
    }
    if (const auto* text = std::get_if<std::string>(&value)) {
        return *text;
    }
    if (const auto* gpus = std::get_if<std::vector<GpuId>>(&value)) {
        return *gpus;
    }
    return nullptr;
}

} // namespace stallscope
