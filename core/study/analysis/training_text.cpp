#include "core/study/analysis/training_text.h"

#include "core/base/format.h"

namespace stallscope {
namespace {} // namespace

Reach reachOf(const ParallelTraffic& traffic, const Fabric& fabric) {
    constexpr std::array<Reach, tierCount> byTier{
        Reach{"scale-up", "NVLink"}, {"leaf", "leaves"}, {"spine", "spines"}, {"core", "cores"}};
    return traffic.reach == Tier::Core && fabric.hasSites()
               ? Reach{"site", "other sites"}
               : byTier.at(static_cast<std::size_t>(traffic.reach));
}

std::string formatDays(double days) {
    constexpr double hoursInDay = 24;
    if (std::isinf(days)) {
        return "never";
    }
    if (days * hoursInDay < 1) {
        return formatDuration(std::chrono::duration<double, std::chrono::days::period>(days));
    }
    return days < 2 ? formatNumber(days * hoursInDay, 2) + " hours" : formatNumber(days) + " days";
}

std::string describeMemory(const TrainingResult& training, const Gpu& gpu) {
    return formatGigabytes(training.memory.total()) + " of " + formatGigabytes(gpu.memory.asDouble());
}

std::string describeMemoryParts(const TrainingResult& training) {
    const GpuMemory& memory = training.memory;
    return "weights " + formatGigabytes(memory.weights) + ", gradients " + formatGigabytes(memory.gradients) +
           ", optimiser " + formatGigabytes(memory.optimizer) + ", activations " +
           formatGigabytes(memory.activations);
}

std::string describeOffer(const TrainingResult& training) {
    if (!training.offer) {
        return training.fits ? "" : "No split fits this model into so few GPUs.";
    }
    const SplitOffer& offer = *training.offer;
    return offer.gain ? offer.split + " would be about " + formatPercent(*offer.gain) + " faster."
                      : offer.split + " would fit, in " + formatGigabytes(offer.memory.asDouble()) + ".";
}

std::string describeSplitAndMemory(const Result& result, const TrainingResult& training) {
    const std::string offer = describeOffer(training);
    return training.split + ". A GPU needs " + describeMemory(training, result.scenario.fabric.gpu()) + ": " +
           describeMemoryParts(training) + "." + (offer.empty() ? "" : " " + offer);
}

std::vector<std::vector<std::string>> tabulateParallelism(const Result& result,
                                                          const TrainingResult& training) {
    std::vector<std::vector<std::string>> rows;
    for (const ParallelTraffic& own : training.traffic) {
        rows.push_back({std::string(parallelisms.at(indexOf(own.parallelism)).shortName),
                        std::string(reachOf(own, *result.fabric).label), formatGigabytes(own.sent.asDouble()),
                        own.losses < 100 ? formatNumber(own.losses, 2) : formatRoughly(own.losses),
                        formatDuration(own.exposed),
                        own.exposedInMean ? formatDuration(*own.exposedInMean) : "–"});
    }
    return rows;
}

} // namespace stallscope
