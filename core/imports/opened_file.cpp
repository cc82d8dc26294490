#include "core/imports/opened_file.h"

#include "core/base/cancellation.h"
#include "core/base/encoding.h"
#include "core/base/format.h"
#include "core/base/text.h"
#include "core/base/text_file.h"
#include "core/imports/benchmark/benchmark_scenario.h"
#include "core/imports/import_bytes.h"
#include "core/imports/timings/timing_sheet.h"
#include "core/imports/topology/cabling.h"
#include "core/imports/topology/cabling_scenario.h"
#include "core/scenario/json/scenario_json.h"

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

OpenedFile openText(const std::string& text, const std::stop_token& stop) {
    if (looksLikeChromeTrace(text)) {
        return ofTimings(FileFormat::ChromeTrace, readChromeTrace(text, stop));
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
    // UTF-16 without its mark has zero bytes.
    if (!isUtf8(text) || text.find('\0') != std::string::npos) {
        throw InputError({},
                         "the format is unknown, and the file is not UTF-8; " + std::string(encodingAdvice));
    }
    throw InputError({},
                     "the format is unknown. It is not valid JSON for a scenario or a trace, nor the output "
                     "of nccl-tests or ibnetdiscover, a topology of Slurm, ns-3 or htsim, or a table with "
                     "columns for step, rank and time");
}

std::string titleOf(const std::filesystem::path& path) {
    return withStrayBytesReplaced((path.has_filename() ? path : path.parent_path()).stem().string());
}

/// A profiler's folder also holds logs and summaries, so only these names are looked into.
std::vector<std::filesystem::path> timingFilesIn(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    std::error_code problem;
    for (const auto& entry : std::filesystem::directory_iterator(folder, problem)) {
        const std::string name = lowerCase(entry.path().filename().string());
        std::error_code gone;
        if (entry.is_regular_file(gone) && !name.starts_with('.') &&
            containsAny(name, {".json", ".csv", ".tsv"})) {
            files.push_back(entry.path());
        }
    }
    if (problem) {
        throw InputError(folder.string(), "cannot be opened: " + problem.message());
    }
    std::ranges::sort(files);
    return files;
}

/// The timings of one job, file by file.
class TimingFiles {
public:
    explicit TimingFiles(std::stop_token stop) : stop_(std::move(stop)) {}

    void addFileOrFolder(const std::filesystem::path& path) {
        std::error_code absent;
        if (!std::filesystem::is_directory(path, absent)) {
            if (!add(path)) {
                throw InputError(path.string(), "holds no timings; only timing files can be opened together");
            }
            return;
        }
        const std::vector<std::filesystem::path> files = timingFilesIn(path);
        const auto others = std::ranges::count_if(files, [this](const auto& file) { return !add(file); });
        if (others == std::ssize(files)) {
            throw InputError(path.string(), "is a folder, and holds no Chrome trace or table of timings");
        }
        if (others > 0) {
            sheet_.assumptions.push_back("Skipped " + formatCount(static_cast<double>(others), "file") +
                                         " with no timings in the folder.");
        }
    }

    OpenedFile finish() const { return ofTimings(format_, sheet_); }

private:
    /// False for a file of another format.
    bool add(const std::filesystem::path& file) {
        throwIfStopped(stop_);
        return parseNamed(file.string(), readImport(file), [&](std::string bytes) {
            const std::string text = textOfImport(std::move(bytes));
            const std::string name = withStrayBytesReplaced(file.filename().string());
            if (looksLikeChromeTrace(text)) {
                format_ = FileFormat::ChromeTrace;
                sheet_.add(readChromeTrace(text, stop_), name);
                return true;
            }
            const TextLines lines = looksLikeJson(text) ? TextLines() : linesOf(text);
            const bool isTable = looksLikeTimingTable(lines);
            if (isTable) {
                sheet_.add(readTimingTable(lines), name);
            }
            return isTable;
        });
    }

    std::stop_token stop_;
    FileFormat format_ = FileFormat::TimingTable;
    TimingSheet sheet_;
};

} // namespace

std::string_view nameOf(FileFormat format) {
    constexpr std::array names{"scenario",       "ibnetdiscover", "slurm-topology", "ns3-topology",
                               "htsim-topology", "nccl-tests",    "timing-csv",     "chrome-trace"};
    return names.at(static_cast<std::size_t>(format));
}

OpenedFile openBytes(std::string bytes, const std::string& name, const std::stop_token& stop) {
    OpenedFile file = parseNamed(name, std::move(bytes), [&](std::string stored) {
        return openText(textOfImport(std::move(stored)), stop);
    });
    if (file.format != FileFormat::Scenario) {
        file.scenario.name = titleOf(name);
    }
    return file;
}

OpenedFile openFiles(std::span<const std::filesystem::path> paths, const std::stop_token& stop) {
    const std::filesystem::path& first = paths.front();
    if (std::error_code absent; paths.size() == 1 && !std::filesystem::is_directory(first, absent)) {
        return openBytes(readImport(first), first.string(), stop);
    }
    TimingFiles files(stop);
    for (const std::filesystem::path& path : paths) {
        files.addFileOrFolder(path);
    }
    const std::filesystem::path place =
        paths.size() == 1 ? first : std::filesystem::absolute(first).parent_path();
    OpenedFile file = withErrorPlace(place.string(), [&] { return files.finish(); });
    file.scenario.name = titleOf(place);
    return file;
}

} // namespace stallscope
