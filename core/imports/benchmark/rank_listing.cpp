#include "core/imports/benchmark/rank_listing.h"

#include "core/base/encoding.h"
#include "core/base/format.h"
#include "core/base/number_text.h"
#include "core/base/text.h"

namespace stallscope {

bool RankListing::read(const LogWords& words) {
    if (words.size() < 5 || words[0] != "#" || words[1] != "Rank") {
        return false;
    }
    const std::optional<std::uint32_t> rank = readIndex(words[2]);
    const auto host = std::ranges::find(words, "on");
    if (!rank || words.end() - host < 2) {
        return false;
    }
    highestRank_ = std::max(highestRank_, checkedRanks(*rank + 1ULL) - 1);
    const std::string_view group = words[3] == "Group" ? words[4] : "";
    firstGroup_ = isEmpty() ? group : firstGroup_;
    groups_.insert(group);
    if (group == firstGroup_) {
        members_.insert(*rank);
        hosts_.insert(host[1]);
        const auto bus =
            std::find_if(host, words.end(), [](std::string_view word) { return word.ends_with(']'); });
        gpu_ = bus == words.end() ? "" : join(std::vector<std::string>(bus + 1, words.end()), " ");
        requireUtf8(gpu_);
    }
    return true;
}

std::optional<int> RankListing::nodes() const {
    return std::ssize(members_) == ranks() ? std::optional(static_cast<int>(hosts_.size())) : std::nullopt;
}

int checkedRanks(std::uint64_t count) {
    if (count > maxGpus) {
        throw InputError({}, "the log is over the limit of " + formatCount(maxGpus, "rank"));
    }
    return static_cast<int>(count);
}

} // namespace stallscope
