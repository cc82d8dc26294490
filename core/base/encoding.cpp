#include "core/base/encoding.h"

#include "core/base/input_error.h"
#include "core/base/text.h"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>

namespace stallscope {
namespace {

/// The bytes before the first stray one.
std::size_t validLength(std::string_view text) {
    namespace utf = boost::locale::utf;
    for (const char *at = text.data(), *const end = at + text.size(); at != end;) {
        // Nearly all of a large file is ASCII.
        at = std::find_if(at, end, [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; });
        const char* start = at;
        if (at != end && !utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, end))) {
            return start - text.data();
        }
    }
    return text.size();
}

} // namespace

std::string decodeText(std::string_view bytes) {
    if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) {
        return std::string(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    }
    const std::size_t high = bytes[0] == '\xFF' ? 1 : 0;
    std::u16string units;
    for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
        units += static_cast<char16_t>(static_cast<unsigned char>(bytes[at + high]) * 256 +
                                       static_cast<unsigned char>(bytes[at + 1 - high]));
    }
    return boost::locale::conv::utf_to_utf<char>(units);
}

bool isUtf8(std::string_view text) {
    return validLength(text) == text.size();
}

void requireUtf8(std::string_view text) {
    const std::size_t valid = validLength(text);
    if (valid == text.size()) {
        return;
    }
    // A quote is cut short, so it starts at a character shortly before the stray byte.
    std::size_t start = valid > 30 ? valid - 20 : 0;
    while (!isUtf8(text.substr(start, valid - start))) {
        ++start;
    }
    throw InputError({}, inQuotes((start > 0 ? "…" : "") + withStrayBytesReplaced(text.substr(start, 100))) +
                             " is not UTF-8; " + std::string(encodingAdvice));
}

std::string withStrayBytesReplaced(std::string_view text) {
    std::string valid;
    for (std::size_t length = validLength(text); length < text.size(); length = validLength(text)) {
        valid.append(text.substr(0, length)).append(replacementCharacter);
        text.remove_prefix(length + 1);
    }
    return valid.append(text);
}

} // namespace stallscope
