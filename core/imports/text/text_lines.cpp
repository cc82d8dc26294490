#include "core/imports/text/text_lines.h"

#include "core/base/text.h"

#include <algorithm>

namespace stallscope {

std::string_view TextLine::withoutComment() const {
    return trimmed(text.substr(0, text.find('#')));
}

TextLines linesOf(std::string_view text) {
    constexpr std::ptrdiff_t maxLines = 2'000'000;
    if (std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r')) > maxLines) {
        throw InputError({}, "the file is over the limit of 2,000,000 lines");
    }
    TextLines lines;
    std::size_t number = 0;
    for (const std::string_view line : splitLines(text)) {
        ++number;
        if (!trimmed(line).empty()) {
            lines.push_back({number, trimmed(line), line});
        }
    }
    return lines;
}

} // namespace stallscope
