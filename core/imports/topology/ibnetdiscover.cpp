#include "core/base/format.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/imports/topology/cabling.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

// The format is that of "Topology file format" in infiniband-diags' manual: a line for each switch, channel
// adapter (Ca) or router (Rt), and under it a line for each of its ports that has a peer.
namespace stallscope {
namespace {

enum class DeviceKind { Switch, Adapter, Router };

struct Port {
    TextLine line;
    std::uint32_t number = 0;
    std::string_view peer;
    std::uint32_t peerNumber = 0;
    std::optional<DataRate> rate;
};

struct Device {
    DeviceKind kind = DeviceKind::Switch;
    std::string_view id;
    std::string_view description;
    std::vector<Port> ports;
    /// In the cabling, unless it is left out.
    std::optional<std::uint32_t> element;
};

/// Takes the text up to the next `close` after an `open` off the front of `text`.
std::optional<std::string_view> takeBetween(std::string_view& text, char open, char close) {
    const std::size_t first = text.find(open);
    const std::size_t last = first == std::string_view::npos ? first : text.find(close, first + 1);
    if (last == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view inside = text.substr(first + 1, last - first - 1);
    text.remove_prefix(last + 1);
    return inside;
}

std::optional<Device> readDevice(std::string_view text) {
    const std::vector<std::string_view> words = splitWords(text.substr(0, text.find('"')));
    if (words.size() != 2 || !readIndex(words[1])) {
        return std::nullopt;
    }
    const std::string kind = lowerCase(words[0]);
    const std::optional<std::string_view> id = takeBetween(text, '"', '"');
    if (!id || (kind != "switch" && kind != "ca" && kind != "hca" && kind != "rt")) {
        return std::nullopt;
    }
    const DeviceKind endKind = kind == "rt" ? DeviceKind::Router : DeviceKind::Adapter;
    return Device{kind == "switch" ? DeviceKind::Switch : endKind, *id,
                  trimmed(takeBetween(text, '"', '"').value_or(""))};
}

/// "4xNDR" is four lanes. Rates are those of the data, after line coding.
std::optional<DataRate> rateAmong(std::string_view comment) {
    constexpr std::array laneRates{
        std::pair("sdr", 2.0),    std::pair("ddr", 4.0),   std::pair("qdr", 8.0),
        std::pair("fdr10", 10.0), std::pair("fdr", 13.64), std::pair("edr", 25.0),
        std::pair("hdr", 50.0),   std::pair("ndr", 100.0), std::pair("xdr", 200.0)};
    for (const std::string_view word : splitWords(comment.substr(comment.rfind('"') + 1))) {
        const std::string lower = lowerCase(word);
        const std::size_t times = lower.find('x');
        const std::optional<std::uint32_t> lanes = readIndex(std::string_view(lower).substr(0, times));
        for (const auto& [name, gbps] : laneRates) {
            if (lanes > 0U && times != std::string::npos && lower.substr(times + 1) == name) {
                return DataRate{*lanes * gbps};
            }
        }
    }
    return std::nullopt;
}

Port readPort(const TextLine& line) {
    std::string_view rest = line.text;
    const auto number = readIndex(takeBetween(rest, '[', ']').value_or(""));
    const std::optional<std::string_view> peer = takeBetween(rest, '"', '"');
    const auto peerNumber = readIndex(takeBetween(rest, '[', ']').value_or(""));
    if (!number || !peer || !peerNumber) {
        line.fail(inQuotes(line.text) + R"( is not a port, such as [1] "S-0002c9"[7])");
    }
    return {line, *number, *peer, *peerNumber, rateAmong(rest)};
}

std::vector<Device> readDevices(const TextLines& lines) {
    std::vector<Device> devices;
    for (const TextLine& line : lines) {
        if (std::optional<Device> device = readDevice(line.text)) {
            devices.push_back(std::move(*device));
        } else if (line.text.starts_with('[') && !devices.empty()) {
            devices.back().ports.push_back(readPort(line));
        }
    }
    return devices;
}

/// "dgx01 mlx5_0" and "dgx01 HCA-1" name a host and its device. A vendor's default, such as "MT4129 ConnectX7
/// Mellanox Technologies", has more words.
std::string_view hostIn(std::string_view description) {
    const std::vector<std::string_view> words = splitWords(description);
    return words.size() == 2 ? words.front() : std::string_view();
}

/// "MF0;leaf-01:MQM9701/U1" is the switch leaf-01.
std::string nameOfSwitch(const Device& device) {
    std::string_view rest = device.description;
    const std::string_view name = rest.starts_with("MF") ? takeBetween(rest, ';', ':').value_or(rest) : rest;
    return std::string(name.empty() ? device.id : name);
}

bool isAggregationNode(const Device& device) {
    return lowerCase(device.description).find("aggregation node") != std::string::npos;
}

void addElements(std::vector<Device>& devices, Cabling& cabling) {
    // Two adapters of one name, such as "localhost HCA-1", cannot be in one machine.
    std::set<std::string_view> described;
    std::set<std::string_view> sharedHosts;
    for (const Device& device : devices) {
        if (device.kind == DeviceKind::Adapter && !described.insert(device.description).second) {
            sharedHosts.insert(hostIn(device.description));
        }
    }
    int unattached = 0;
    int routers = 0;
    for (Device& device : devices) {
        if (device.kind == DeviceKind::Switch) {
            device.element = cabling.addSwitch(nameOfSwitch(device));
        } else if (device.kind == DeviceKind::Router) {
            ++routers;
        } else if (!isAggregationNode(device)) {
            const std::string_view host = hostIn(device.description);
            const bool hasHost = !host.empty() && !sharedHosts.contains(host);
            unattached += hasHost ? 0 : 1;
            device.element = cabling.addEndpoint(std::string(hasHost ? device.description : device.id),
                                                 std::string(hasHost ? host : ""));
        }
    }
    if (unattached > 0) {
        cabling.assumptions.push_back("The host of " + formatCount(unattached, "adapter") +
                                      " is not named, so each is a node of its own.");
    }
    if (routers > 0) {
        cabling.assumptions.push_back("The fabric is simulated without its " +
                                      formatCount(routers, "router") + ".");
    }
}

} // namespace

bool looksLikeIbnetdiscover(const TextLines& lines) {
    return std::ranges::any_of(
        lines, [](const TextLine& line) { return readDevice(line.text.substr(0, 200)).has_value(); });
}

Cabling readIbnetdiscover(const TextLines& lines) {
    Cabling cabling;
    cabling.assumptions.emplace_back("Each adapter stands for one GPU. InfiniBand is simulated as lossless "
                                     "RoCE, with hashed routes instead of the subnet manager's.");
    std::vector<Device> devices = readDevices(lines);
    addElements(devices, cabling);
    std::map<std::string_view, const Device*> byId;
    for (const Device& device : devices) {
        if (!byId.emplace(device.id, &device).second) {
            throw InputError({}, inQuotes(device.id) + " is listed twice; give one run's output");
        }
    }
    std::set<std::pair<std::string_view, std::uint32_t>> cabled;
    int withoutRate = 0;
    const DataRate usualRate{400};
    for (const Device& device : devices) {
        for (const Port& port : device.ports) {
            const auto peer = byId.find(port.peer);
            if (peer == byId.end()) {
                port.line.fail("the peer " + inQuotes(port.peer) +
                               " is not in the file, which may be cut short");
            }
            // Each cable is listed from both ends.
            const bool isNew = cabled.emplace(device.id, port.number).second;
            if (cabled.emplace(port.peer, port.peerNumber).second && isNew && device.element &&
                peer->second->element) {
                withoutRate += port.rate ? 0 : 1;
                port.line.withErrorPlace([&] {
                    cabling.addCable(
                        {*device.element, *peer->second->element, port.rate.value_or(usualRate)});
                });
            }
        }
    }
    if (withoutRate > 0) {
        cabling.assumptions.push_back("No known speed is given for " + formatCount(withoutRate, "link") +
                                      ", so it is " + formatNumber(usualRate.gbps) + " Gb/s.");
    }
    return cabling;
}

} // namespace stallscope
