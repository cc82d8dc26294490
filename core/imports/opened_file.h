#pragma once

#include "core/imports/cabling.h"
#include "core/scenario/scenario.h"

#include "core/imports/benchmark_log.h"
#include "core/imports/measured_timings.h"
#include <filesystem>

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

/// In bytes, zipped or unzipped.
constexpr std::size_t largestImport = 128U << 20U;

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

/// These tell the format by the content alone. They throw InputError, which starts with the name.
OpenedFile openBytes(const std::string& bytes, const std::string& name);
OpenedFile openFile(const std::filesystem::path& file);

} // namespace stallscope
