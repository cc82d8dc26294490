#include "core/imports/opened_file.h"

#include "core/base/text.h"
#include "core/imports/cabling_scenario.h"
#include "core/imports/topology_readers.h"
#include "core/scenario/scenario_json.h"
#include "core/scenario/text_file.h"

#include "core/imports/benchmark_scenario.h"
#include "core/imports/gzip.h"
#include "core/imports/timing_readers.h"
#include <array>

namespace stallscope {
namespace {

struct TopologyFormat {
    FileFormat format;
    bool (*looksLikeIt)(const TextLines&);
    Cabling (*read)(const TextLines&);
};

constexpr std::array topologyFormats{
    TopologyFormat{FileFormat::Ibnetdiscover, looksLikeIbnetdiscover, readIbnetdiscover},
    TopologyFormat{FileFormat::SlurmTopology, looksLikeSlurmTopology, readSlurmTopology},
    TopologyFormat{FileFormat::HtsimTopology, looksLikeHtsimTopology, readHtsimTopology},
    TopologyFormat{FileFormat::LinkList, looksLikeLinkList, readLinkList},
};

/// JSON, perhaps after a comment. An empty file gets a scenario's advice.
bool looksLikeJson(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    return first == std::string_view::npos || text[first] == '{' || text[first] == '[' || text[first] == '/';
}

/// A log may begin with mpirun's "[1,0]", or with a shell's path.
bool looksLikeTaggedOutput(std::string_view text) {
    return containsAny(text, {"]<stdout>:", "# nThread", " busbw "}) &&
           !trimmed(text.substr(0, 100)).starts_with('{');
}

OpenedFile ofTimings(FileFormat format, const TimingSheet& sheet) {
    MeasuredTimings measured(sheet);
    OpenedFile file{format, scenarioLike(measured)};
    file.timings = std::move(measured);
    return file;
}

OpenedFile openText(const std::string& text) {
    if (looksLikeChromeTrace(text)) {
        return ofTimings(FileFormat::ChromeTrace, readChromeTrace(text));
    }
    if (looksLikeJson(text) && !looksLikeTaggedOutput(text)) {
        requireSizeWithin(text.size(), largestScenario, {});
        return {FileFormat::Scenario, parseScenario(text)};
    }
    const TextLines lines = linesOf(text);
    if (looksLikeBenchmarkLog(lines)) {
        const BenchmarkLog log = readBenchmarkLog(lines);
        return {.format = FileFormat::NcclTests, .scenario = benchmarkScenario(log), .log = log};
    }
    for (const TopologyFormat& known : topologyFormats) {
        if (known.looksLikeIt(lines)) {
            Cabling cabling = known.read(lines);
            return {known.format, scenarioOn(cabling), std::move(cabling)};
        }
    }
    if (looksLikeTimingTable(lines)) {
        return ofTimings(FileFormat::TimingTable, readTimingTable(lines));
    }
    throw InputError(
        {},
        "the format is unknown. It is not valid JSON for a scenario or a trace, nor the output of nccl-tests "
        "or "
        "ibnetdiscover, a topology of Slurm, ns-3 or htsim, or a table with columns for step, rank and time");
}

} // namespace

std::string_view nameOf(FileFormat format) {
    constexpr std::array names{"scenario",       "ibnetdiscover", "slurm-topology", "ns3-topology",
                               "htsim-topology", "nccl-tests",    "timing-csv",     "chrome-trace"};
    return names.at(static_cast<std::size_t>(format));
}

OpenedFile openBytes(const std::string& bytes, const std::string& name) {
    OpenedFile file = parseNamed(name, bytes, [](const std::string& stored) {
        return openText(isGzipped(stored) ? decodeText(gunzip(stored, largestImport)) : decodeText(stored));
    });
    if (file.format != FileFormat::Scenario) {
        file.scenario.name = decodeText(std::filesystem::path(name).stem().string());
    }
    return file;
}

OpenedFile openFile(const std::filesystem::path& file) {
    return openBytes(readTextFile(file, "scenario", largestImport), file.string());
}

} // namespace stallscope
