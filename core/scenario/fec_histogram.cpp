#include "core/scenario/fec_histogram.h"

#include "core/base/input_error.h"
#include "core/base/number_text.h"
#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace stallscope {
namespace {

using Counts = std::array<double, correctableSymbols + 1>;

/// SONiC sums the fitted line over bins 16 to 20.
constexpr int lastExtrapolatedBin = 20;

/// A comma separates, unless it groups thousands.
std::vector<std::string> wordsOfHistogram(std::string_view text) {
    std::string spaced = lowerCase(text);
    // mlxlink repeats each bin's number in brackets, and SAI's counters end in it.
    for (int bin = 0; bin <= correctableSymbols; ++bin) {
        const std::string number = std::to_string(bin);
        if (const std::size_t at = spaced.find("[" + number + "]");
            at != std::string::npos && spaced.find("bin") < at) {
            spaced.erase(at, number.size() + 2);
        }
    }
    for (std::size_t at = 0; (at = spaced.find("errors_s", at)) != std::string::npos;) {
        spaced.replace(at, std::string_view("errors_s").size(), " bin");
    }
    std::ranges::replace_if(
        spaced,
        [](char letter) { return std::string_view("\t\r\n;:=|[]").find(letter) != std::string::npos; }, ' ');
    std::vector<std::string> words;
    for (const std::string_view word : split(spaced, ' ')) {
        const std::string_view bare = word.substr(0, word.find_last_not_of(',') + 1);
        const std::vector<std::string_view> parts = split(bare, ',');
        if (parts.size() > 1 && parts.front().size() <= 3 &&
            std::all_of(parts.begin() + 1, parts.end(),
                        [](std::string_view part) { return part.size() == 3; })) {
            words.emplace_back(bare);
            std::erase(words.back(), ',');
        } else {
            words.insert(words.end(), parts.begin(), parts.end());
        }
    }
    std::erase(words, "");
    // Two columns without labels. A bare list cannot start with 0.
    for (std::size_t at = 0, count = words.empty() || words.front() != "0" ? 0 : words.size(); at + 1 < count;
         at += 2) {
        words[at].insert(0, "bin");
    }
    return words;
}

/// The bin that the words from `at` on name, as "bin3" or "bin 3". Moves `at` to their last.
std::optional<std::uint32_t> readBin(const std::vector<std::string>& words, std::size_t& at) {
    if (words[at] == "bin" && at + 1 < words.size() && readIndex(words[at + 1])) {
        return readIndex(words[++at]);
    }
    return words[at].starts_with("bin") ? readIndex(std::string_view(words[at]).substr(3)) : std::nullopt;
}

Counts readCodewordCounts(const std::vector<std::string>& words, const std::string& place) {
    const bool hasLabels =
        std::ranges::any_of(words, [](const std::string& word) { return word.starts_with("bin"); });
    Counts counts{};
    std::array<bool, correctableSymbols + 1> isGiven{};
    for (std::size_t at = 0; at < words.size(); ++at) {
        // Between labelled counts stand titles and rules.
        const std::optional<std::size_t> bin =
            hasLabels ? std::optional<std::size_t>(readBin(words, at)) : at;
        if (!bin) {
            continue;
        }
        at += hasLabels ? 1 : 0;
        const std::string name = "bin " + std::to_string(*bin);
        const std::optional<double> count = at < words.size() ? readPlainNumber(words[at]) : std::nullopt;
        if (!count || *count < 0 || *count > 1e30) {
            throw InputError(place, name + " needs a count of codewords" +
                                        (at < words.size() ? ", not " + inQuotes(words[at]) : ""));
        }
        if (*bin >= counts.size()) {
            throw InputError(place, "there is no " + name + "; RS(544,514) has bins 0 to 15");
        }
        if (std::exchange(isGiven.at(*bin), true)) {
            throw InputError(place, name + " is given twice; give the histogram of one port");
        }
        counts.at(*bin) = *count;
    }
    return counts;
}

} // namespace

FecHistogram::FecHistogram(std::string_view text, const std::string& place) {
    const std::vector<std::string> words = wordsOfHistogram(text);
    if (words.empty()) {
        return;
    }
    const Counts counts = readCodewordCounts(words, place);
    if (std::ranges::count(text, '[') > 1 && text.find(':', text.find('[')) < text.find(']')) {
        throw InputError(place, "each bin must hold one number of errors, not a range");
    }
    if (counts[0] == 0) {
        throw InputError(place, "bin 0, the codewords without errors, is missing or 0");
    }
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    // A least-squares line through the logarithms of the bins' shares.
    double bins = 0;
    double sumX = 0;
    double sumY = 0;
    double sumXx = 0;
    double sumXy = 0;
    for (int bin = 1; bin <= correctableSymbols; ++bin) {
        if (const double count = counts.at(bin); count > 0) {
            ++bins;
            sumX += bin;
            sumXx += bin * bin;
            sumY += std::log(count / total);
            sumXy += bin * std::log(count / total);
        }
    }
    if (bins == 1 && sumX > 1) {
        throw InputError(place, "only bin " + std::to_string(static_cast<int>(sumX)) +
                                    " has errors, so the counts cannot be extrapolated");
    }
    if (bins < 2) {
        return;
    }
    const double slope = (bins * sumXy - sumX * sumY) / (bins * sumXx - sumX * sumX);
    if (slope >= 0) {
        throw InputError(place, "the counts do not fall from bin 1 on, so they cannot be extrapolated");
    }
    for (int bin = correctableSymbols + 1; bin <= lastExtrapolatedBin; ++bin) {
        failure_.value += std::exp(sumY / bins + slope * (bin - sumX / bins));
    }
    failure_.value = std::min(failure_.value, 1.0);
}

} // namespace stallscope
