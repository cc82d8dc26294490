#include "core/imports/timings/timing_sheet.h"

#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/scenario/scenario.h"

namespace stallscope {

TimedWork workNamed(std::string_view name) {
    const std::string folded = foldedName(name);
    if (containsAny(folded, {"wait", "idle", "barrier", "bubble", "held", "sync"}) &&
        folded.find("async") == std::string::npos) {
        return TimedWork::Waiting;
    }
    const bool communicates =
        containsAny(folded, {"comm", "nccl", "rccl", "allreduce", "allgather", "reducescatter", "alltoall",
                             "broadcast", "send", "recv", "receive"});
    return communicates ? TimedWork::Communication : TimedWork::Compute;
}

TimingSheet::Cell& TimingSheet::cellAt(const std::string& rank, std::int64_t step) {
    constexpr std::size_t maxCells = 4'000'000;
    constexpr std::size_t longestName = 255;
    const auto [cell, isNew] = ranks[rank].try_emplace(step);
    cells_ += isNew ? 1 : 0;
    if (cells_ > maxCells || ranks.size() > maxGpus || rank.size() > longestName) {
        throw InputError({}, "the timings are over the limits of " + formatCount(maxGpus, "rank") + ", " +
                                 formatCount(maxCells) + " pairs of rank and step, and " +
                                 formatCount(longestName) + " bytes in a name");
    }
    return cell->second;
}

void TimingSheet::add(const TimingSheet& other, const std::string& fileName) {
    for (const auto& [ownName, steps] : other.ranks) {
        const std::string& rank = other.namesItsRanks ? ownName : fileName;
        for (const auto& [step, cell] : steps) {
            if (ranks[rank].contains(step)) {
                throw InputError({}, "an earlier file has a time for rank " + inQuotes(rank) + " in step " +
                                         std::to_string(step) + " too; give the files of one run only");
            }
            cellAt(rank, step) = cell;
        }
    }
    for (const std::string& assumption : other.assumptions) {
        if (std::ranges::count(assumptions, assumption) == 0) {
            assumptions.push_back(assumption);
        }
    }
}

} // namespace stallscope
