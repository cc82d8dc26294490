#pragma once

#include <string>
#include <variant>
#include <vector>

namespace stallscope::window {

constexpr int exitFailure = 1;
constexpr int exitBadInput = 2;

struct Options {
    std::string file;
    std::vector<std::string> presets;
    std::vector<std::string> assignments;
    int width = 0; ///< 0 fits the screen
    int height = 0;
    bool checksWithPackets = false;
    std::string screenshot;
    std::string theme; ///< empty for the one last used
};

/// The options, or the exit status once help or a complaint has been printed.
std::variant<Options, int> parseOptions(int argc, char** argv);

} // namespace stallscope::window
