#pragma once

#include "app/cli/commands.h"

#include <string>
#include <variant>

namespace stallscope::window {

constexpr int exitFailure = 1;
constexpr int exitBadInput = 2;

struct Options {
    cli::ScenarioOptions common;
    /// The file of scenario A, or empty.
    std::string against;
    /// Its job is also the one to select.
    cli::RequirementOptions requirements;
    std::string report;
    std::string tab;
    int width = 0; ///< 0 fits the screen
    int height = 0;
    bool checksWithPackets = false;
    bool presents = false;
    /// A built-in lesson's number, or a file. Empty for none.
    std::string lesson;
    std::size_t page = 1;
    std::uint32_t puzzle = 1;
    std::string screenshot;
    /// "fabric", or empty for the whole window.
    std::string only;
    /// The share of the step at which the animation is held.
    std::optional<double> playhead;
    /// The files to print the lesson, or else the whole workshop, to. Empty for none.
    std::string worksheet;
    std::string answerKey;
    std::string slides;
    std::string theme; ///< empty for the one last used

    bool printsHandouts() const { return !worksheet.empty() || !answerKey.empty() || !slides.empty(); }
    bool isInteractive() const { return screenshot.empty() && report.empty() && !printsHandouts(); }
};

/// The options, or the exit status once help or a complaint has been printed.
std::variant<Options, int> parseOptions(int argc, char** argv);

} // namespace stallscope::window
