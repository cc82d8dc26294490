#include "app/cli/simulating.h"
#include "app/cli/table.h"
#include "app/cli/terminal.h"
#include "core/base/format.h"
#include "core/base/text_file.h"
#include "core/base/utf8_path.h"
#include "core/imports/benchmark/calibration.h"
#include "core/imports/calibration_json.h"
#include "core/imports/text/name_list.h"
#include "core/scenario/json/scenario_json.h"
#include "core/study/analysis/engine_gap.h"

#include <iostream>

namespace stallscope::cli {
namespace {

BenchmarkTable chosenTable(const BenchmarkLog& log, const CalibrateOptions& options) {
    if (options.table >= log.tables.size()) {
        throw InputError("--table", "there is no table " + std::to_string(*options.table) +
                                        "; allowed: 0 to " + std::to_string(log.tables.size() - 1));
    }
    BenchmarkTable table = log.tables[options.table.value_or(log.mainTable())];
    table.collective = options.collective.empty() ? table.collective : options.collective;
    if (!table.kind()) {
        throw InputError(
            "--collective",
            std::string(table.collective.empty() ? "the log does not name the collective"
                                                 : "the log's collective is not simulated") +
                "; give one of all_reduce, all_gather, reduce_scatter, alltoall, broadcast, sendrecv");
    }
    return table;
}

Scenario clusterFor(const OpenedFile& file, const CalibrateOptions& options) {
    Scenario scenario = options.scenario.empty() ? file.scenario : scenarioOf({.file = options.scenario});
    if (!options.scenario.empty() && file.log->ranks && scenario.jobs.front().gpuIds.empty()) {
        scenario.jobs.front().gpus = *file.log->ranks;
        scenario.jobs.front().sizedFor.reset();
        if (*file.log->ranks > scenario.fabric.gpus && options.common.presets.empty() &&
            options.common.overrides.empty()) {
            throw InputError(options.scenario, "has " + formatCount(scenario.fabric.gpus, "GPU") +
                                                   ", but the log was measured on " +
                                                   formatCount(*file.log->ranks));
        }
    }
    return withChanges(std::move(scenario), options.common);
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

Calibration calibrateWithProgress(const Scenario& cluster, const BenchmarkLog& log,
                                  const BenchmarkTable& table) {
    ProgressBar bar;
    return calibrate(cluster, log, table, {}, [&](double share) { bar.show(share, "fitting"); });
}

} // namespace

ExitStatus calibrateLog(const CalibrateOptions& options) {
    const OpenedFile file = openArgument(options.common.file);
    if (!file.log) {
        throw InputError(options.common.file, "is not the output of nccl-tests, but has the format " +
                                                  std::string(nameOf(file.format)));
    }
    std::error_code absent;
    if (std::filesystem::equivalent(utf8Path(options.output), utf8Path(options.common.file), absent)) {
        throw InputError("--output", "this is the input log; name another file");
    }
    const BenchmarkTable table = chosenTable(*file.log, options);
    Calibration calibration = calibrateWithProgress(clusterFor(file, options), *file.log, table);
    const std::size_t index = options.table.value_or(file.log->mainTable());
    if (const BenchmarkTable& logged = file.log->tables[index];
        !logged.collective.empty() && logged.kind() != table.kind()) {
        calibration.warnings.push_back("The log's table measures " + logged.collective +
                                       ", but is fitted as " + table.collective + ".");
    }
    std::vector<std::string> others;
    for (std::size_t other = 0; other < file.tableWarnings.size(); ++other) {
        if (other != index && !file.tableWarnings[other].empty()) {
            others.push_back(std::to_string(other));
        }
    }
    if (!others.empty()) {
        calibration.warnings.push_back(
            "inspect has warnings on other tables of the log: " + listSome(others) + ".");
    }
    if (!options.output.empty()) {
        saveTextFile(utf8Path(options.output), scenarioToJson(calibration.scenario));
    }
    std::cout << (options.common.json ? calibrationToJson(calibration, table)
                                      : printable(table.collective) + ": " + calibration.sentence() + "\n\n" +
                                            rowsText(calibration));
    if (options.scenario.empty()) {
        std::cerr << "assumed, unless set: " << printable(file.assumptions) << "\n";
    }
    for (const std::string& warning : calibration.warnings) {
        std::cerr << "warning: " << printable(warning) << "\n";
    }
    return ExitStatus::Done;
}

} // namespace stallscope::cli
