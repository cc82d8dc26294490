#include "core/study/analysis/calculator.h"

#include "core/base/format.h"
#include "core/transport/loss_units.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

/// With something lost and something sent, a stall is never quite certain, however the digits round.
Probability stallChance(Probability loss, double trials) {
    const double chance = chanceOfAny(loss.value, trials);
    return {loss.value < 1 ? std::min(chance, std::nextafter(1.0, 0.0)) : chance};
}

std::string writtenOut(Probability loss, const std::string& exponent, Probability result) {
    const std::string figure = formatProbability(result);
    return "1 − (1 − " + formatNumber(loss.value, 6) + ")^" + exponent +
           (figure.starts_with('>') ? " > " + figure.substr(1) : " = " + figure);
}

std::string formatOperations(double operations) {
    return operations < 100 ? formatNumber(operations) : formatCount(operations);
}

} // namespace

Probability StallCalculation::singleGpu() const {
    return stallChance(loss, operationsPerGpu);
}

Probability StallCalculation::cluster() const {
    return stallChance(loss, operations());
}

Probability StallCalculation::lossForStall(Probability stall) const {
    return {operations() > 0 ? -std::expm1(std::log1p(-stall.value) / operations()) : 1};
}

std::string StallCalculation::singleGpuFormula() const {
    return writtenOut(loss, formatOperations(operationsPerGpu), singleGpu());
}

std::string StallCalculation::clusterFormula() const {
    return writtenOut(
        loss, "(" + formatCount(static_cast<double>(gpus)) + " × " + formatOperations(operationsPerGpu) + ")",
        cluster());
}

std::string StallCalculation::verdict() const {
    const double chance = cluster().value;
    if (chance == 0) {
        return operations() > 0 ? "Nothing is lost, so no step stalls."
                                : "Nothing crosses the fabric, so no step stalls.";
    }
    const std::string howOften = "about 1 step in " + formatNumber(1 / chance, 2) + " stalls.";
    if (chance <= 0.01) {
        return "Stalls are rare: " + howOften;
    }
    const std::string cure =
        " To stall only 1 step in 100, loss must fall to " + formatProbability(lossForStall({0.01})) + ".";
    if (chance < 0.5) {
        return "Stalls are common: " + howOften + cure;
    }
    if (chance < 0.99) {
        return "Most steps stall." + cure;
    }
    return "Practically every step stalls, with about " +
           formatCount(operations() * loss.value, "lost operation") + "." + cure;
}

StallCurvePoint stallCurveAt(const Result& result, std::size_t job, Probability lossRate) {
    const JobResult& own = result.jobs.at(job);
    Scenario atRate{.fabric = result.scenario.fabric,
                    .transport = result.scenario.transport,
                    .loss = result.scenario.loss};
    atRate.loss.rate = lossRate;
    const Probability chance = LossTrials(atRate).chance();
    const double gpus = own.gpusInStep();
    const double cluster = stallChance(chance, own.lossTrialsPerStep).value;
    return {stallChance(chance, own.lossTrialsPerStep / gpus),
            {cluster - (1 - cluster) * std::expm1(-own.otherLossHazard)}};
}

StallCalculation calculationFor(const Result& result, std::size_t job) {
    const JobResult& own = result.jobs.at(job);
    const double gpus = own.gpusInStep();
    const LossSpec& loss = result.scenario.loss;
    const bool converts = loss.per != LossUnit::Operation && own.operationsPerStep > 0;
    return {static_cast<std::int64_t>(gpus), own.operationsPerStep / gpus,
            converts ? Probability{chanceOfAny(LossTrials(result.scenario).chance().value,
                                               own.lossTrialsPerStep / own.operationsPerStep)}
                     : loss.rate};
}

} // namespace stallscope
