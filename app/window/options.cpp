#include "app/window/options.h"

#include "core/base/version.h"

#include <CLI/CLI.hpp>

#include <sstream>

namespace stallscope::window {
namespace {

void readSize(const std::string& text, Options& options) {
    constexpr int largest = 8192;
    std::istringstream parts(text);
    char times = 0;
    parts >> options.width >> times >> options.height;
    if (parts.fail() || !parts.eof() || (times != 'x' && times != 'X') || options.width < 640 ||
        options.height < 480 || options.width > largest || options.height > largest) {
        throw CLI::ValidationError("--size", "\"" + text + "\" is not a size from 640x480 to 8192x8192");
    }
}

} // namespace

std::variant<Options, int> parseOptions(int argc, char** argv) {
    Options options;
    CLI::App app("Shows how loss, collisions and jitter in a GPU cluster's network stall its jobs.",
                 "stallscope");
    app.set_version_flag("--version", std::string(productVersion()));
    app.add_option("FILE", options.file, "A scenario to open; - reads standard input");
    app.add_option("--preset", options.presets, "Take on a cluster, model or timeout, before any --set")
        ->type_name("NAME")
        ->allow_extra_args(false);
    app.add_option("--set", options.assignments, "Change one setting, such as fabric.gpus=4096")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    app.add_option_function<std::string>(
           "--size", [&](const std::string& text) { readSize(text, options); },
           "The window's size, such as 1600x900")
        ->type_name("WxH");
    app.add_flag("--check-with-packets", options.checksWithPackets,
                 "Start a check with packets and show its tab");
    app.add_option("--screenshot", options.screenshot, "Wait for the final result, save the window and exit")
        ->type_name("OUT.png");
    app.add_option("--theme", options.theme, "The theme for this start")
        ->check(CLI::IsMember({"light", "dark"}));
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : exitBadInput;
    }
    return options;
}

} // namespace stallscope::window
