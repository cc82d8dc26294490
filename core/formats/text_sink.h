#pragma once

#include <functional>
#include <string_view>

namespace stallscope {

/// Takes a long text piece by piece. It may throw to end the writing.
using TextSink = std::function<void(std::string_view)>;

} // namespace stallscope
