#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stallscope {

struct GlossaryEntry {
    std::string term;
    /// Other words that lead to it.
    std::vector<std::string> also;
    std::string meaning;
};

/// Where a text uses a term, in bytes.
struct Mention {
    std::size_t begin = 0;
    std::size_t length = 0;
    std::size_t entry = 0;
};

class Glossary {
public:
    /// From an object whose `terms` each have `term`, `meaning` and maybe `also`. Throws InputError.
    explicit Glossary(std::string_view json);

    /// In alphabetical order.
    std::span<const GlossaryEntry> entries() const { return entries_; }
    /// The first use of each term, in order: whole words, in any case, singular or plural. The longest wins.
    std::vector<Mention> mentionsIn(std::string_view text) const;

private:
    std::vector<GlossaryEntry> entries_;
    /// In lower case, longest first, each with its entry.
    std::vector<std::pair<std::string, std::size_t>> spellings_;
};

} // namespace stallscope
