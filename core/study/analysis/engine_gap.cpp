#include "core/study/analysis/engine_gap.h"

#include "core/base/format.h"

#include <cmath>

namespace stallscope {
namespace {

constexpr double clearlySlow = 1.2;
constexpr double closeAgreement = 0.05;

ComparedFigure timeFigure(std::string name, std::optional<double> flow, std::optional<double> packet) {
    const auto text = [](std::optional<double> time) { return time ? formatDuration(Seconds{*time}) : ""; };
    return {std::move(name), text(flow), text(packet),
            flow && packet > 0 ? formatDifference(*flow / *packet - 1) : ""};
}

/// Seconds: half the 95% interval of a mean of so few steps, by the flow engine's spread within a run. The
/// packet engine's own spread misses the stalls that it happened not to meet.
double expectedNoise(const Result& flow, std::size_t job) {
    const JobResult& own = flow.jobs[job];
    std::vector<double> means(flow.runs);
    for (const SampledStep& step : own.sampledSteps) {
        means[step.id.run] += step.weight * step.duration.count();
    }
    double variance = 0;
    for (const SampledStep& step : own.sampledSteps) {
        variance += step.weight * std::pow(step.duration.count() - means[step.id.run], 2) / flow.runs;
    }
    return normalQuantile(0.975) * std::sqrt(variance / flow.runs / static_cast<double>(own.steps));
}

/// Both are shares of the same runs. One engine must have none or all, or else the gap be more than chance
/// gives.
bool differOnFailures(double flow, double packet, int runs) {
    const double mean = (flow + packet) / 2;
    const bool isOneSided = std::min(flow, packet) == 0 || std::max(flow, packet) == 1;
    return std::abs(flow - packet) >
           (isOneSided ? closeAgreement : normalQuantile(0.975) * std::sqrt(2 * mean * (1 - mean) / runs));
}

} // namespace

EngineGap::EngineGap(const BothResults& results, std::size_t job) {
    const JobResult& flow = results.flow->jobs[job];
    const JobResult& packet = results.packet->jobs[job];
    if (flow.stepTime.empty() || packet.meanStep.value <= 0) {
        return;
    }
    const double difference = flow.meanStep.value - packet.meanStep.value;
    step = difference / packet.meanStep.value;
    if (packet.meanStep.value >= clearlySlow * packet.idealStep.count()) {
        excess = difference / (packet.meanStep.value - packet.idealStep.count());
    }
    if (results.packet->runs > 1) {
        noise = packet.meanStep.relativeError();
    }
}

std::string formatDifference(double share) {
    const double tenths = std::round(std::abs(share) * 1000);
    const std::string sign = share < 0 ? "−" : "+";
    return tenths == 0 ? "0%" : sign + formatNumber(tenths / 10) + "%";
}

std::vector<ComparedFigure> compareEngines(const BothResults& results, std::size_t job) {
    const JobResult& flow = results.flow->jobs[job];
    const JobResult& packet = results.packet->jobs[job];
    std::vector<ComparedFigure> figures;
    const auto addTime = [&](const std::string& name, auto figureOf) {
        const auto unlessFailed = [&](const JobResult& own) {
            return own.stepTime.empty() ? std::nullopt : std::optional<double>(figureOf(own));
        };
        figures.push_back(timeFigure(name, unlessFailed(flow), unlessFailed(packet)));
    };
    addTime("Mean " + flow.stepName(), [](const JobResult& own) { return own.meanStep.value; });
    addTime("Time above ideal",
            [](const JobResult& own) { return std::max(0.0, own.meanStep.value - own.idealStep.count()); });
    figures.back().difference = EngineGap(results, job).excess ? figures.back().difference : "";
    addTime("Median " + flow.stepName(), [](const JobResult& own) { return own.stepTime.quantile(0.5); });
    if (flow.transfers && packet.transfers) {
        addTime("Mean transfer", [](const JobResult& own) { return own.transfers->mean.count(); });
    }
    figures.push_back({"Stall probability", formatProbability(flow.stall.formula),
                       formatProbability({packet.stall.simulated.value})});
    if (flow.failedRuns.value + packet.failedRuns.value > 0) {
        figures.push_back({"Failed runs", formatProbability({flow.failedRuns.value}),
                           formatProbability({packet.failedRuns.value})});
    }
    const auto links = [](const std::vector<LinkId>& list) {
        return formatCount(static_cast<double>(list.size()));
    };
    if (const LinkLoads& own = *results.packet->loads;
        !own.paused.empty() || !results.flow->loads->paused.empty()) {
        figures.push_back({"Paused links", links(results.flow->loads->paused), links(own.paused)});
    }
    return figures;
}

std::string engineVerdict(const BothResults& results, std::size_t job) {
    const EngineGap gap(results, job);
    const JobResult& packet = results.packet->jobs[job];
    if (!gap.step) {
        if (packet.stepTime.empty()) {
            return std::string(results.flow->jobs[job].stepTime.empty() ? "Neither engine finishes a "
                                                                        : "The packet engine finishes no ") +
                   packet.stepName() + ". In one run, " + packet.firstFailure + ".";
        }
        return packet.meanStep.value > 0 ? "Only the packet engine finishes a " + packet.stepName() + "."
                                         : "The job takes no time.";
    }
    const std::string size = formatDifference(std::abs(*gap.step));
    const std::string means =
        "mean " + packet.stepName() + "s are " + (size == "0%" ? "the same." : size.substr(1) + " apart.");
    if (const double fails = results.flow->jobs[job].failedRuns.value;
        differOnFailures(fails, packet.failedRuns.value, results.packet->runs)) {
        return "The engines differ on failures: " + formatPercent(packet.failedRuns.value) +
               " of runs fail with packets, and " + formatPercent(fails) + " in the flow engine. Their " +
               means;
    }
    if (std::abs(*gap.step) <= closeAgreement) {
        return "The engines agree: their " + means;
    }
    const bool mayBeChance = gap.noise > std::abs(*gap.step) ||
                             expectedNoise(*results.flow, job) > std::abs(*gap.step) * packet.meanStep.value;
    return "The flow engine's mean " + packet.stepName() + " is " + size.substr(1) +
           (*gap.step < 0 ? " shorter" : " longer") + " than the packet engine's" +
           (mayBeChance ? ", but with so few runs this may be random variation." : ".");
}

} // namespace stallscope
