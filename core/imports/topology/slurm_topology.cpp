#include "core/base/format.h"
#include "core/base/text.h"
#include "core/imports/topology/cabling.h"
#include "core/imports/topology/host_list.h"
#include "core/scenario/custom_fabric.h"

#include <algorithm>
#include <map>
#include <set>

// The topology/tree form of topology.conf(5), which `scontrol show topology` prints too.
namespace stallscope {
namespace {

constexpr DataRate assumedRate{400};

struct TreeSwitch {
    TextLine line;
    std::string name;
    std::string nodes;
    std::string switches;
};

/// Lines that end in a backslash go on in the next.
std::vector<std::pair<TextLine, std::string>> statementsOf(const TextLines& lines) {
    std::vector<std::pair<TextLine, std::string>> statements;
    bool goesOn = false;
    for (const TextLine& line : lines) {
        if (!goesOn) {
            statements.emplace_back(line, "");
        }
        const std::string_view text = line.withoutComment();
        goesOn = text.ends_with('\\');
        statements.back().second += text.substr(0, text.size() - (goesOn ? 1 : 0));
    }
    return statements;
}

/// Closes up spaces around = and after a comma, and drops quotes.
std::string tightened(std::string_view statement) {
    std::string tight;
    for (const std::string_view word : splitWords(statement)) {
        const bool joins =
            tight.empty() || tight.ends_with('=') || tight.ends_with(',') || word.starts_with('=');
        tight += joins ? "" : " ";
        std::ranges::remove_copy(word, std::back_inserter(tight), '"');
    }
    return tight;
}

TreeSwitch readSwitch(const TextLine& line, std::string_view statement) {
    TreeSwitch found{line};
    const std::string tight = tightened(statement);
    for (const std::string_view word : splitWords(tight)) {
        const std::size_t equals = word.find('=');
        const std::string key = equals == std::string_view::npos ? "" : lowerCase(word.substr(0, equals));
        const std::string value(word.substr(equals + 1));
        if (key == "switchname") {
            found.name = value;
        } else if (key == "nodes" || key == "switches") {
            (key == "nodes" ? found.nodes : found.switches) = value;
        } else if (key.starts_with("block")) {
            line.fail("topology/block groups nodes and does not describe switches; a file with SwitchName "
                      "lines is needed");
        } else if (key != "linkspeed" && key != "level") {
            line.fail(inQuotes(word) + " is unknown; a line has SwitchName=, and Nodes= or Switches=");
        }
    }
    if (found.name.empty() || (found.nodes.empty() && found.switches.empty())) {
        line.fail("a line needs SwitchName=, and Nodes= or Switches=");
    }
    return found;
}

class TreeReader {
public:
    explicit TreeReader(const TextLines& lines) {
        for (const auto& [line, statement] : statementsOf(lines)) {
            if (!statement.empty()) {
                declare(readSwitch(line, statement));
            }
        }
        parents_.resize(switches_.size());
        below_.resize(switches_.size());
        for (std::uint32_t index = 0; index < switches_.size(); ++index) {
            switches_[index].line.withErrorPlace([&] { attachChildren(index); });
        }
        layUplinks();
    }

    Cabling cabling;

private:
    void declare(const TreeSwitch& found) {
        if (!numbers_
                 .emplace(found.name,
                          found.line.withErrorPlace([&] { return cabling.addSwitch(found.name); }))
                 .second) {
            found.line.fail("the switch " + inQuotes(found.name) + " is defined twice");
        }
        switches_.push_back(found);
    }

    std::vector<std::string> distinctNames(const std::string& list) {
        std::vector<std::string> names = expandHostList(list, maxGpus);
        if ((namesSeen_ += names.size()) > maxCustomCables) {
            throw InputError({},
                             "the fabric is over the limit of " + formatCount(maxCustomCables) + " cables");
        }
        std::set<std::string> seen;
        std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
        return names;
    }

    /// scontrol lists under an upper switch all the nodes that it reaches, too.
    void attachChildren(std::uint32_t index) {
        const TreeSwitch& parent = switches_[index];
        for (const std::string& name : distinctNames(parent.switches)) {
            const auto child = numbers_.find(name);
            if (child == numbers_.end()) {
                throw InputError({}, "no line defines the switch " + inQuotes(name));
            }
            parents_[child->second].push_back(index);
        }
        for (const std::string& name : distinctNames(parent.switches.empty() ? parent.nodes : "")) {
            const auto [node, isNew] = nodes_.try_emplace(name);
            node->second = isNew ? cabling.addEndpoint(name) : node->second;
            cabling.addCable({node->second, index, assumedRate});
            ++below_[index];
        }
    }

    /// From the leaves up, each switch gets as many cables above it as it has below.
    void layUplinks() {
        std::vector<std::size_t> waitsFor(switches_.size());
        for (const std::vector<std::uint32_t>& parents : parents_) {
            std::ranges::for_each(parents, [&](std::uint32_t parent) { ++waitsFor[parent]; });
        }
        std::vector<std::uint32_t> ready;
        for (std::uint32_t index = 0; index < switches_.size(); ++index) {
            if (waitsFor[index] == 0) {
                ready.push_back(index);
            }
        }
        for (std::size_t done = 0; done < ready.size(); ++done) {
            const std::uint32_t child = ready[done];
            for (const std::uint32_t parent : parents_[child]) {
                const auto count = std::max(
                    1U, divideRoundingUp(below_[child], static_cast<std::uint32_t>(parents_[child].size())));
                cabling.addCable({child, parent, assumedRate, static_cast<int>(count)});
                below_[parent] += count;
                if (--waitsFor[parent] == 0) {
                    ready.push_back(parent);
                }
            }
        }
        if (const auto stuck = std::ranges::max_element(waitsFor); stuck != waitsFor.end() && *stuck > 0) {
            switches_[stuck - waitsFor.begin()].line.fail("the switches under this one form a loop");
        }
    }

    /// They are the cabling's first elements, so they have the same numbers there.
    std::vector<TreeSwitch> switches_;
    std::map<std::string, std::uint32_t> numbers_;
    std::map<std::string, std::uint32_t> nodes_;
    std::vector<std::vector<std::uint32_t>> parents_;
    std::vector<std::uint32_t> below_;
    std::size_t namesSeen_ = 0;
};

} // namespace

bool looksLikeSlurmTopology(const TextLines& lines) {
    return std::ranges::any_of(lines, [](const TextLine& line) {
        const std::string start = foldedName(line.text.substr(0, 20));
        return start.starts_with("switchname=") || start.starts_with("blockname=");
    });
}

Cabling readSlurmTopology(const TextLines& lines) {
    Cabling cabling = TreeReader(lines).cabling;
    cabling.assumptions.push_back(
        "Slurm gives only the tree, so each link has " + formatNumber(assumedRate.gbps) +
        " Gb/s, and each switch has as many cables up as down. A node has one GPU unless you set "
        "the GPUs per node.");
    return cabling;
}

} // namespace stallscope
