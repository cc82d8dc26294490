#include "core/animation/moment_text.h"

#include "core/base/format.h"

namespace stallscope {
namespace {

std::string nameOfGpu(GpuId gpu) {
    return "gpu" + std::to_string(gpu);
}

std::string describeState(const Census& census, RankState state) {
    if (state != census.reason || census.waitingForCulprit < census.of(state) || !isWaiting(state)) {
        return std::string(labelOf(state));
    }
    const char* what = state == RankState::WaitingForLoss ? "’s lost packet" : "’s slower path";
    return "waiting for " + nameOfGpu(census.culprit) + (state == RankState::WaitingForGpu ? "" : what);
}

bool isInFlap(const StepTrace& trace, Seconds time) {
    return std::ranges::any_of(trace.segments, [&](const Segment& segment) {
        return segment.label == flapLabel && std::ranges::min(segment.begin) <= time.count() &&
               time.count() < std::ranges::max(segment.end);
    });
}

} // namespace

std::string_view labelOf(RankState state) {
    constexpr std::array<std::string_view, rankStates> labels{"idle",
                                                              "computing",
                                                              "communicating",
                                                              "lost a packet",
                                                              "waiting for lost packets",
                                                              "waiting for slower GPUs",
                                                              "waiting for slower paths",
                                                              "held up"};
    return labels.at(static_cast<std::size_t>(state));
}

std::vector<std::pair<RankState, std::string>> describeMoment(const FabricFrame& frame,
                                                              const StepTrace& trace) {
    if (frame.isReleased) {
        return {{RankState::Computing, "The barrier releases " +
                                           formatCount(static_cast<double>(trace.gpus.size()), "GPU") +
                                           " for the next step"}};
    }
    std::vector<std::pair<RankState, std::string>> parts;
    for (std::size_t index = 0; index < rankStates; ++index) {
        if (const auto state = static_cast<RankState>(index); frame.census.of(state) > 0) {
            parts.emplace_back(state,
                               formatCount(frame.census.of(state)) + " " +
                                   (state == RankState::Held && isInFlap(trace, frame.time)
                                        ? "held up by a flap (" + std::string(nameOf(trace.flapEnd)) + ")"
                                        : describeState(frame.census, state)));
        }
    }
    return parts;
}

std::string describeLossCost(const StepTrace& trace) {
    const std::string losses = formatCount(trace.losses, "loss", "losses");
    if (trace.isServing) {
        return trace.losses == 0 ? "No loss in these requests."
                                 : losses + " in these requests. The worst adds " +
                                       formatDuration(trace.lossCost) + " at one replica; the others go on.";
    }
    const std::string step = "this step of " + formatDuration(trace.duration);
    if (trace.losses == 0) {
        return "No loss in " + step + ".";
    }
    if (trace.hasDrops) {
        return "Full buffers drop packets in " + step + ". Transfers include their timeouts.";
    }
    return losses + (trace.losses == 1 ? " adds " : " add ") +
           (trace.lossCost > 1e-6 * trace.duration ? formatDuration(trace.lossCost) : "nothing") + " to " +
           step + ".";
}

std::string describeLoss(const FrameLoss& loss) {
    const std::string ends = nameOfGpu(loss.sender) + " → " + nameOfGpu(loss.receiver);
    if (loss.stage != FrameLoss::Stage::Recovering) {
        return ends + "\nRetransmitted after " + formatDuration(loss.mark->delay);
    }
    const bool isRepeat = loss.mark->repeats > 0;
    const std::string timer = isRepeat ? "\nBacked off: timeout in " : "\nTimeout in ";
    return (isRepeat ? "Lost again: " : "Lost here: ") + ends +
           (loss.mark->waitsForTimer ? timer : "\nRecovered in ") +
           formatDuration(loss.mark->delay * (1 - loss.progress)) +
           (loss.waiters > 0 ? " · " + formatCount(loss.waiters, "GPU waits", "GPUs wait") : "");
}

} // namespace stallscope
