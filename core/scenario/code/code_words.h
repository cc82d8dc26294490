#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stallscope {

/// One thing that a scenario code can say. The code holds its place in `codeWords`.
struct CodeWord {
    /// A parameter's key sets that, in the last element of its lists. A list's key with ".#" adds an
    /// element, and without it empties the list.
    std::string_view key;
    /// What holds where a code is silent: a value, or a list's length. A choice has all its names, parted by
    /// "|", and the first holds.
    std::string implied;
};

/// The parameters and the lists, each at its `CodePlace`.
std::vector<CodeWord> codeWords(int version);

} // namespace stallscope
