#include "core/formats/csv.h"

#include "core/base/text.h"

namespace stallscope {

std::string csvText(std::string_view text) {
    const bool isFormula = trimmed(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
    std::string field = isFormula ? "'" : "";
    for (const char letter : text) {
        field.append(letter == '"' ? 2 : 1, letter);
    }
    // Some locales split at semicolons.
    return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

} // namespace stallscope
