#include "core/imports/opened_file.h"

#include "core/base/text.h"
#include "core/imports/cabling_scenario.h"
#include "core/imports/topology_readers.h"
#include "core/scenario/scenario_json.h"
#include "core/scenario/text_file.h"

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

OpenedFile openText(const std::string& text, const std::string& title) {
    if (looksLikeJson(text)) {
        return {FileFormat::Scenario, parseScenario(text)};
    }
    const TextLines lines = linesOf(text);
    for (const TopologyFormat& known : topologyFormats) {
        if (known.looksLikeIt(lines)) {
            Cabling cabling = known.read(lines);
            Scenario scenario = scenarioOn(cabling);
            scenario.name = title;
            return {known.format, std::move(scenario), std::move(cabling)};
        }
    }
    throw InputError({}, "the format is unknown. It is not valid JSON for a scenario, nor the output of "
                         "ibnetdiscover, a Slurm "
                         "topology.conf, an ns-3 link list or an htsim topology");
}

} // namespace

std::string_view nameOf(FileFormat format) {
    constexpr std::array names{"scenario", "ibnetdiscover", "slurm-topology", "ns3-topology",
                               "htsim-topology"};
    return names.at(static_cast<std::size_t>(format));
}

OpenedFile openBytes(const std::string& bytes, const std::string& name) {
    const std::string title = decodeText(std::filesystem::path(name).stem().string());
    return parseNamed(name, decodeText(bytes),
                      [&](const std::string& text) { return openText(text, title); });
}

OpenedFile openFile(const std::filesystem::path& file) {
    return openBytes(readTextFile(file, "scenario"), file.string());
}

} // namespace stallscope
