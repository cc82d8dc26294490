#include "core/formats/scenario_listing.h"

#include "core/base/text.h"
#include "core/scenario/json/scenario_json.h"
#include "core/scenario/parameters/value_text.h"

#include <nlohmann/json.hpp>

namespace stallscope {
namespace {

using ListedJson = nlohmann::ordered_json;

std::string copyableJson(const ListedJson& value) {
    std::string text;
    for (const char letter : value.dump(-1, ' ', true)) {
        text += letter == ' ' && text.ends_with(' ') ? "\\u0020" : std::string(1, letter);
    }
    return text;
}

std::string nameWithin(std::string name, std::size_t room) {
    if (copyableJson(name).size() <= room) {
        return name;
    }
    const auto continuesLetter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; };
    std::size_t kept = std::min(name.size() - 1, room);
    while (kept > 0 &&
           (continuesLetter(name[kept]) || copyableJson(name.substr(0, kept) + "...").size() > room)) {
        --kept;
    }
    return name.substr(0, kept) + "...";
}

/// A file may give a list of GPUs as ranges, such as ["0-7", "16"].
ListedJson gpuRanges(const ListedJson& gpus) {
    const std::string text =
        formatValue(*findSetting("jobs.0.gpu_ids").parameter, gpus.get<std::vector<GpuId>>());
    ListedJson ranges = ListedJson::array();
    for (const std::string_view range : split(text, ',')) {
        ranges.push_back(trimmed(range));
    }
    return ranges;
}

/// Fills lines with as many members as fit, and starts a new one for each object.
class ListingLines {
public:
    explicit ListingLines(std::size_t width) : width_(width) {}

    void add(const std::string& before, const ListedJson& value, const std::string& after,
             std::size_t depth) {
        if (!value.is_structured() || value.empty()) {
            put(before + copyableJson(value) + after, depth);
            return;
        }
        breaks_ = true;
        put(before + (value.is_object() ? "{" : "["), depth);
        std::size_t left = value.size();
        for (const auto& member : value.items()) {
            add(value.is_object() ? '"' + member.key() + "\": " : "", member.value(), --left > 0 ? "," : "",
                depth + 1);
        }
        breaks_ = false;
        put((value.is_object() ? "}" : "]") + after, depth);
        breaks_ = true;
    }

    const std::vector<std::string>& lines() const { return lines_; }

private:
    void put(const std::string& piece, std::size_t depth) {
        if (std::exchange(breaks_, false) || lines_.back().size() + 1 + piece.size() > width_) {
            lines_.push_back(std::string(2 * depth, ' ') + piece);
        } else {
            lines_.back() += ' ' + piece;
        }
    }

    std::size_t width_;
    std::vector<std::string> lines_;
    bool breaks_ = true;
};

} // namespace

std::vector<std::string> listScenario(const Scenario& scenario, std::size_t width) {
    const std::size_t roomForName = width - std::string_view(R"(      "name": ,)").size();
    ListedJson root = ListedJson::parse(scenarioToJson(scenario));
    root.erase("description");
    root["name"] = nameWithin(root["name"], roomForName);
    for (ListedJson& job : root["jobs"]) {
        job["name"] = nameWithin(job["name"], roomForName);
        if (ListedJson& gpus = job["gpu_ids"]; gpus.is_array() && !gpus.empty()) {
            gpus = gpuRanges(gpus);
        }
    }
    ListingLines listing(width);
    listing.add("", root, "", 0);
    return listing.lines();
}

} // namespace stallscope
