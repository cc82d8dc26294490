#pragma once

#include <CLI/CLI.hpp>

namespace stallscope::cli {

/// Lists an option with its value's name and its choices. Ranges and conflicts are left to the error
/// messages.
class HelpFormatter : public CLI::Formatter {
public:
    std::string make_option_opts(const CLI::Option* option) const override {
        if (option->get_type_size() == 0) {
            return {};
        }
        const std::string type = option->get_type_name();
        const std::size_t choices = type.find('{');
        return " " + (choices == std::string::npos ? type.substr(0, type.find(':')) : type.substr(choices)) +
               (option->get_default_str().empty() ? "" : " (default: " + option->get_default_str() + ")") +
               (option->get_required() ? " (required)" : "");
    }
};

} // namespace stallscope::cli
