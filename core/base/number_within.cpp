#include "core/base/number_within.h"

#include "core/base/input_error.h"
#include "core/base/number_text.h"
#include "core/base/text.h"

namespace stallscope {

double readWithin(std::optional<double> (*read)(std::string_view), std::string_view text,
                  std::pair<double, double> allowed, const std::string& place, const std::string& advice) {
    try {
        if (const std::optional<double> number = read(text);
            number && *number >= allowed.first && *number <= allowed.second) {
            return *number;
        }
    } catch (const AmbiguousNumber& doubt) {
        throw InputError(place, doubt.problemWith(text));
    }
    throw InputError(place, inQuotes(text) + " is not allowed; use " + advice);
}

} // namespace stallscope
