#include "core/base/text.h"

#include "core/base/encoding.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace stallscope {

std::string_view trimmed(std::string_view text) {
    // Most of a large file's cells and names have nothing to trim.
    const auto isPlain = [](char letter) { return letter > ' ' && letter < '\x7f'; };
    if (text.empty() || (isPlain(text.front()) && isPlain(text.back()))) {
        return text;
    }
    constexpr std::array<std::string_view, 6> spaces{" ", "\t", "\r", "\n", "\u00a0", "\u202f"};
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view space : spaces) {
            text.remove_prefix(text.starts_with(space) ? space.size() : 0);
            text.remove_suffix(text.ends_with(space) ? space.size() : 0);
        }
    }
    return text;
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return lower;
}

std::string foldedName(std::string_view text) {
    std::string folded = lowerCase(trimmed(text));
    std::erase_if(folded, [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
    return folded;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::vector<std::string_view> splitWords(std::string_view text) {
    constexpr std::string_view blanks = " \t";
    std::vector<std::string_view> words;
    for (std::size_t first = text.find_first_not_of(blanks); first != std::string_view::npos;) {
        const std::size_t end = text.find_first_of(blanks, first);
        words.push_back(text.substr(first, end - first));
        first = text.find_first_not_of(blanks, end);
    }
    return words;
}

std::vector<std::string_view> splitLines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        lines.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    }
    return lines;
}

bool containsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(
        parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string naturalKey(std::string_view name) {
    constexpr std::size_t width = 20;
    std::string key;
    while (!name.empty()) {
        const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
        key.append(digits > 0 && digits < width ? width - digits : 0, '0');
        key += name.substr(0, std::max<std::size_t>(digits, 1));
        name.remove_prefix(std::max<std::size_t>(digits, 1));
    }
    return key;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
    std::string text;
    for (std::size_t at = 0; at < parts.size(); ++at) {
        text.append(at == 0 ? "" : separator).append(parts[at]);
    }
    return text;
}

std::string inQuotes(std::string_view text) {
    std::size_t length = std::min<std::size_t>(text.size(), 60);
    // Not in the middle of a character.
    while (length > 0 && length < text.size() && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80) {
        --length;
    }
    std::string shown = withStrayBytesReplaced(text.substr(0, length));
    std::erase_if(shown, [](char letter) { return static_cast<unsigned char>(letter) < ' '; });
    return "\"" + shown + (length < text.size() ? "…\"" : "\"") + (isUtf8(text) ? "" : " (not UTF-8)");
}

std::size_t editDistance(std::string_view left, std::string_view right) {
    std::vector<std::size_t> row(right.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : left) {
        std::size_t diagonal = row[0]++;
        for (std::size_t at = 1; at < row.size(); ++at) {
            const std::size_t replaced = diagonal + (letter == right[at - 1] ? 0 : 1);
            diagonal = row[at];
            row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
        }
    }
    return row.back();
}

} // namespace stallscope
