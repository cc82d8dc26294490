#pragma once

#include "core/imports/benchmark/benchmark_log.h"
#include "core/imports/timings/measured_timings.h"
#include "core/imports/topology/cabling.h"
#include "core/scenario/scenario.h"

#include <filesystem>
#include <span>
#include <stop_token>

namespace stallscope {

enum class FileFormat {
    Scenario,
    Ibnetdiscover,
    SlurmTopology,
    LinkList,
    HtsimTopology,
    NcclTests,
    TimingTable,
    ChromeTrace
};

/// As in JSON: "ibnetdiscover"
std::string_view nameOf(FileFormat format);

/// A file of any format that the program reads, and the scenario that stands for it.
struct OpenedFile {
    FileFormat format = FileFormat::Scenario;
    Scenario scenario;
    /// Of a topology.
    std::optional<Cabling> cabling;
    std::optional<BenchmarkLog> log;
    std::optional<MeasuredTimings> timings;

    bool hasMeasurements() const { return log || timings; }
};

/// These tell the format by the content alone. They throw InputError, which starts with the name, or
/// Cancelled when stopped.
OpenedFile openBytes(std::string bytes, const std::string& name, const std::stop_token& stop = {});
/// One file of any format. Or several files, or folders of them, with the timings of one job.
OpenedFile openFiles(std::span<const std::filesystem::path> paths, const std::stop_token& stop = {});
inline OpenedFile openFile(const std::filesystem::path& path) {
    return openFiles({&path, 1});
}

} // namespace stallscope
