#include "app/cli/playing.h"
#include "app/cli/table.h"
#include "core/base/format.h"
#include "core/imports/calibration.h"
#include "core/scenario/editing.h"
#include "core/scenario/presets.h"
#include "core/scenario/scenario_json.h"
#include "core/study/engine_gap.h"

#include <fstream>
#include <iostream>

namespace stallscope::cli {
namespace {

BenchmarkTable chosenTable(const BenchmarkLog& log, const CalibrateOptions& options) {
    if (options.table >= log.tables.size()) {
        throw InputError("--table", "there is no table " + std::to_string(*options.table) +
                                        "; allowed: 0 to " + std::to_string(log.tables.size() - 1));
    }
    const auto playable = std::ranges::find_if(
        log.tables, [](const BenchmarkTable& table) { return table.kind().has_value(); });
    BenchmarkTable table =
        log.tables[options.table.value_or(playable == log.tables.end() ? 0 : playable - log.tables.begin())];
    table.collective = options.collective.empty() ? table.collective : options.collective;
    if (!table.kind()) {
        throw InputError(
            "--collective",
            std::string(table.collective.empty() ? "the log does not tell it" : "that one is not simulated") +
                "; give one of all_reduce, all_gather, reduce_scatter, alltoall, broadcast, sendrecv");
    }
    return table;
}

Scenario clusterFor(const OpenedFile& file, const CalibrateOptions& options) {
    Scenario scenario = options.scenario.empty() ? file.scenario : scenarioOf({.file = options.scenario});
    if (!options.scenario.empty() && file.log->ranks && scenario.jobs.front().gpuIds.empty()) {
        scenario.jobs.front().gpus = *file.log->ranks;
    }
    std::vector<std::string> overrides = options.play.overrides;
    if (options.play.runs) {
        overrides.push_back("runs=" + *options.play.runs);
    }
    return withPresets(scenario, options.play.presets, overrides);
}

/// The old file stays whole unless the new one is complete.
void saveScenario(const Scenario& scenario, const std::filesystem::path& file) {
    const std::filesystem::path partial = file.string() + ".part";
    std::ofstream out(partial, std::ios::binary);
    out << scenarioToJson(scenario);
    out.close();
    std::error_code problem(out ? 0 : errno, std::generic_category());
    if (out) {
        std::filesystem::rename(partial, file, problem);
    }
    if (!out || problem) {
        std::error_code absent;
        std::filesystem::remove(partial, absent);
        throw InputError(file.string(), "cannot be saved: " + problem.message());
    }
}

std::string rowsText(const Calibration& calibration) {
    std::multimap<std::int64_t, std::vector<std::string>> bySize;
    for (const auto* rows : {&calibration.fitted, &calibration.heldOut}) {
        for (const SimulatedRow& row : *rows) {
            bySize.emplace(row.measured.size.count,
                           std::vector<std::string>{
                               formatBytes(row.measured.size), formatNumber(row.measured.busBandwidth),
                               formatNumber(row.busBandwidth), formatDifference(row.error()),
                               rows == &calibration.fitted ? "fitted" : "held out"});
        }
    }
    Table table(Table::Align::Right);
    table.add({"size", "measured GB/s", "simulated GB/s", "time", ""});
    for (const auto& entry : bySize) {
        table.add(entry.second);
    }
    return table.text();
}

} // namespace

ExitStatus calibrateLog(const CalibrateOptions& options) {
    const OpenedFile file = openArgument(options.play.file);
    if (!file.log) {
        throw InputError(options.play.file, "is not the output of nccl-tests, but has the format " +
                                                std::string(nameOf(file.format)));
    }
    std::error_code absent;
    if (std::filesystem::equivalent(options.output, options.play.file, absent)) {
        throw InputError("--output", "that is the log itself");
    }
    const BenchmarkTable table = chosenTable(*file.log, options);
    const Calibration calibration = calibrate(clusterFor(file, options), table);
    if (!options.output.empty()) {
        saveScenario(calibration.scenario, options.output);
    }
    std::cout << (options.play.json ? calibrationToJson(calibration, table)
                                    : printable(table.collective) + ": " + calibration.sentence() + "\n\n" +
                                          rowsText(calibration));
    if (options.scenario.empty()) {
        std::cerr << "assumed, unless set: " << file.scenario.description << "\n";
    }
    for (const std::string& warning : calibration.warnings) {
        std::cerr << "warning: " << warning << "\n";
    }
    return ExitStatus::Done;
}

} // namespace stallscope::cli
