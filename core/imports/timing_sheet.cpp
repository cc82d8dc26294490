#include "core/imports/timing_sheet.h"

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
    constexpr std::size_t mostCells = 4'000'000;
    constexpr std::size_t longestName = 255;
    const auto [cell, isNew] = ranks[rank].try_emplace(step);
    cells_ += isNew ? 1 : 0;
    if (cells_ > mostCells || ranks.size() > maxGpus || rank.size() > longestName) {
        throw InputError({}, "the timings are over the limits of " + formatCount(maxGpus, "rank") + ", " +
                                 formatCount(mostCells) + " pairs of rank and step, and " +
                                 formatCount(longestName) + " bytes in a name");
    }
    return cell->second;
}

} // namespace stallscope
