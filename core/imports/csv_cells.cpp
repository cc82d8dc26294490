#include "core/imports/csv_cells.h"

#include "core/base/input_error.h"
#include "core/base/number_text.h"
#include "core/base/text.h"

#include <algorithm>

namespace stallscope {

std::vector<std::string> cellsOf(std::string_view line, char separator) {
    std::vector<std::string> cells{""};
    bool isQuoted = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at] == '"' && !(isQuoted && line.substr(at).starts_with("\"\""))) {
            isQuoted = !isQuoted;
        } else if (line[at] == separator && !isQuoted) {
            cells.emplace_back();
        } else {
            cells.back() += line[at];
            at += line[at] == '"' ? 1 : 0;
        }
    }
    for (std::string& cell : cells) {
        cell = std::string(trimmed(cell));
    }
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
    return cells;
}

std::optional<double> numberInCell(std::string_view cell, char separator) {
    std::string text(cell.substr(cell.starts_with('+') ? 1 : 0));
    const std::size_t comma = text.find(',');
    if (comma == std::string::npos || text.find('.') != std::string::npos) {
        return readPlainNumber(text);
    }
    const bool mayBeGrouped =
        separator != ';' && text.size() == comma + 4 && comma <= 3 && !text.starts_with('0');
    text[comma] = '.';
    const std::optional<double> number = readPlainNumber(text);
    if (number && mayBeGrouped) {
        throw InputError(
            {}, inQuotes(cell) +
                    " may be grouped or have a decimal comma; write it with a point, or without the comma");
    }
    return number;
}

} // namespace stallscope
