#pragma once

#include <span>
#include <string_view>

namespace stallscope {

/// One thing that a scenario code can say. The code holds its place in `codeWords`.
struct CodeWord {
    /// A parameter's key sets that, in the last element of its lists. A list's key with ".#" adds an
    /// element, and without it empties the list.
    std::string_view key;
    /// What holds where a code is silent, whatever the default has become since: a value, or a list's length.
    /// A choice has all its names, parted by "|", and the first holds.
    std::string_view unsaid;
};

/// A released format: rows and choices are only ever added at the end. A new row's `unsaid` is the value
/// that behaves as the program did without the parameter. Early rows take the fewest bits.
std::span<const CodeWord> codeWords();

} // namespace stallscope
