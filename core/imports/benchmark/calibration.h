#pragma once

#include "core/imports/benchmark/simulated_rows.h"

namespace stallscope {

struct Calibration {
    /// Runs the table, with the fitted rate, latency and launch latency.
    Scenario scenario;
    /// True where the job stays inside one NVLink domain, so that NVLink was fitted and not the NICs.
    bool isOfScaleUp = false;
    Microseconds latency{};
    DataRate rate;
    /// The fitted rate over the one that the scenario had.
    double efficiency = 1;
    /// From 1 MiB up, both ends are fitted, and every second size from the largest. The others are held out.
    std::vector<SimulatedRow> fitted;
    std::vector<SimulatedRow> heldOut;
    /// Of the held-out times, without their signs.
    double medianError = 0;
    double worstError = 0;
    std::vector<std::string> warnings;

    std::string sentence() const;
};

/// Throws InputError for fewer than four sizes from 1 MiB up, and as `simulateTable` does.
Calibration calibrate(const Scenario& scenario, const BenchmarkLog& log, const BenchmarkTable& table,
                      const std::stop_token& stop = {}, const OnShareDone& onProgress = {});

} // namespace stallscope
