#include "core/scenario/lenient_json.h"

#include "core/base/input_error.h"

#include <algorithm>

namespace stallscope {
namespace {

constexpr int deepestNesting = 32;

/// The place of the quote that closes the string opened at `at`.
std::size_t endOfString(const std::string& text, std::size_t at) {
    for (++at; at < text.size() && text[at] != '"'; ++at) {
        at += text[at] == '\\' ? 1 : 0;
    }
    return at;
}

/// One past the comment that starts at `at`, or `at` if none does. An unclosed one is left to the parser.
std::size_t endOfComment(const std::string& text, std::size_t at) {
    if (text.compare(at, 2, "//") == 0) {
        return std::min(text.find_first_of("\r\n", at), text.size());
    }
    if (text.compare(at, 2, "/*") == 0) {
        const std::size_t close = text.find("*/", at + 2);
        return close == std::string::npos ? at : close + 2;
    }
    return at;
}

} // namespace

std::string toStrictJson(std::string text) {
    int depth = 0;
    std::size_t pendingComma = std::string::npos;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (letter == '/') {
            const std::size_t end = endOfComment(text, at);
            if (end == at) {
                break;
            }
            std::replace_if(
                &text[at], &text[end], [](char inside) { return inside != '\n'; }, ' ');
            at = end - 1;
            continue;
        }
        if (letter == '"') {
            at = endOfString(text, at);
        } else if ((letter == '{' || letter == '[') && ++depth > deepestNesting) {
            throw InputError("line " + std::to_string(1 + std::count(text.data(), &text[at], '\n')),
                             "nesting is deeper than the limit of " + std::to_string(deepestNesting) +
                                 " levels");
        } else if (letter == '}' || letter == ']') {
            --depth;
            if (pendingComma != std::string::npos) {
                text[pendingComma] = ' ';
            }
        }
        if (static_cast<unsigned char>(letter) > ' ') {
            pendingComma = letter == ',' ? at : std::string::npos;
        }
    }
    return text;
}

} // namespace stallscope
