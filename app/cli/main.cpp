#include "app/cli/commands.h"
#include "app/cli/table.h"
#include "core/base/input_error.h"
#include "core/base/version.h"

#include <CLI/CLI.hpp>

#include <iostream>

namespace stallscope::cli {
namespace {

CLI::App* addCalc(CLI::App& app, CalcOptions& options) {
    CLI::App* command = app.add_subcommand("calc", "The chance that a step stalls: 1 - (1 - p)^N");
    command->add_option("--gpus", options.gpus, "GPUs in the job")->type_name("N")->required();
    command->add_option("--ops", options.operations, "Operations for each GPU in one step")
        ->type_name("K")
        ->required();
    command->add_option("--loss", options.loss, "Loss per operation: 0.001, 0.1% or \"1 in 1000\"")
        ->type_name("P")
        ->required();
    command->add_flag("--json", options.json, "Print JSON");
    return command;
}

void addPlayOptions(CLI::App* command, PlayOptions& options) {
    command->add_option("FILE", options.file,
                        "A scenario, or - for standard input; without it, the defaults");
    command
        ->add_option("--preset", options.presets,
                     "Take on a cluster, model or timeout, before any --set; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command->add_option("--set", options.overrides, "Change a key, such as fabric.gpus=4096; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    command->add_option("--runs", options.runs, "Runs, in place of the scenario's")->type_name("N");
    command->add_option("--threads", options.threads, "Threads; all cores by default")
        ->check(CLI::Range(1, 1024));
    command->add_flag("--json", options.json, "Print JSON");
}

void addTimeLimit(CLI::App* command, double& seconds, const std::string& help) {
    command->add_option("--max-seconds", seconds, help)
        ->type_name("S")
        ->check(CLI::Range(0.001, 1e9))
        ->capture_default_str();
}

CLI::App* addRun(CLI::App& app, RunOptions& options) {
    CLI::App* command = app.add_subcommand("run", "Simulate a scenario");
    addPlayOptions(command, options.play);
    command->add_option("--engine", options.engine, "The engine that plays it")
        ->transform(CLI::IsMember({"flow", "packet"}, CLI::ignore_case));
    addTimeLimit(command, options.mostSeconds, "Refuse what would cost the packet engine more CPU time");
    command->add_flag("--links", options.allLinks, "List the load on every link");
    return command;
}

CLI::App* addCheck(CLI::App& app, CheckOptions& options) {
    CLI::App* command = app.add_subcommand("check", "Play a scenario on both engines, and compare them");
    addPlayOptions(command, options.play);
    addTimeLimit(command, options.mostSeconds, "Reduce the scenario to about this much CPU time");
    return command;
}

ExitStatus dispatch(int argc, char** argv) {
    CLI::App app("Simulates stalls and job completion times in GPU-cluster networks.", "stallscope-cli");
    app.set_version_flag("--version", "Stallscope " + std::string(productVersion()));
    app.require_subcommand(0, 1);
    CalcOptions calcOptions;
    RunOptions runOptions;
    CheckOptions checkOptions;
    const CLI::App* calcCommand = addCalc(app, calcOptions);
    const CLI::App* runCommand = addRun(app, runOptions);
    const CLI::App* checkCommand = addCheck(app, checkOptions);
    const CLI::App* keysCommand =
        app.add_subcommand("keys", "List every scenario key with its default and range, and the presets");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? ExitStatus::Done : ExitStatus::BadInput;
    }
    if (calcCommand->parsed()) {
        return calc(calcOptions);
    }
    if (runCommand->parsed()) {
        return run(runOptions);
    }
    if (checkCommand->parsed()) {
        return check(checkOptions);
    }
    if (keysCommand->parsed()) {
        return keys();
    }
    std::cerr << app.help();
    return ExitStatus::BadInput;
}

ExitStatus report(const std::exception& error, ExitStatus status) {
    std::cerr << "stallscope-cli: " << printable(error.what()) << "\n";
    return status;
}

ExitStatus guarded(int argc, char** argv) {
    try {
        const ExitStatus status = dispatch(argc, argv);
        if (!std::cout.flush()) {
            throw std::runtime_error("standard output cannot be written");
        }
        return status;
    } catch (const InputError& error) {
        return report(error, ExitStatus::BadInput);
    } catch (const std::exception& error) {
        return report(error, ExitStatus::Failure);
    }
}

} // namespace
} // namespace stallscope::cli

int main(int argc, char** argv) {
    return static_cast<int>(stallscope::cli::guarded(argc, argv));
}
