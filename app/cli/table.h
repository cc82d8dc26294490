#pragma once

#include <string>
#include <vector>

namespace stallscope::cli {

/// Indented text in columns.
class Table {
public:
    /// The first column is always aligned left.
    enum class Align { Left, Right };

    explicit Table(Align align = Align::Left) : align_(align) {}

    void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
    std::string text() const;

private:
    Align align_;
    std::vector<std::vector<std::string>> rows_;
};

/// Without control characters, so that a name from a file cannot steer the terminal.
std::string printable(std::string text);

} // namespace stallscope::cli
