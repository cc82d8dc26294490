#include "core/formats/result_json.h"

#include "core/cost/bill.h"
#include "core/diagnosis/diagnosis.h"
#include "core/formats/suspects_json.h"
#include "core/formats/training_json.h"
#include "core/hardware/kernel_figures.h"
#include "core/scenario/jobs.h"
#include "core/scenario/json/json_output.h"
#include "core/scenario/parameters/parameter.h"
#include "core/study/analysis/engine_gap.h"
#include "core/study/analysis/explanation.h"
#include "core/study/analysis/loss_conversion.h"
#include "core/study/analysis/lost_costs.h"

namespace stallscope {
namespace {

constexpr int resultVersion = 1;

OrderedJson nullUnless(bool applies, OrderedJson value) {
    return applies ? std::move(value) : OrderedJson();
}

double inMicroseconds(Seconds time) {
    return Microseconds{time}.count();
}

OrderedJson toJson(const Estimate& estimate) {
    return {{"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

OrderedJson spreadOf(const Distribution& distribution, double scale) {
    const auto figure = [&](double value) { return nullUnless(!distribution.empty(), value * scale); };
    return {{"min", figure(distribution.min())},         {"mean", figure(distribution.mean())},
            {"stddev", figure(distribution.stddev())},   {"p50", figure(distribution.quantile(0.5))},
            {"p90", figure(distribution.quantile(0.9))}, {"p99", figure(distribution.quantile(0.99))},
            {"max", figure(distribution.max())}};
}

/// `steps` is how many each time spans.
OrderedJson timesOf(const JobResult& job, const Distribution& times, const Estimate& mean, double steps,
                    double scale, bool hasInterval) {
    OrderedJson json{{"ideal", (job.idealStep * steps).count() * scale},
                     {"non_blocking", (job.nonBlockingStep() * steps).count() * scale}};
    json.update(spreadOf(times, scale));
    json["mean_low"] = nullUnless(hasInterval && !times.empty(), mean.low * scale);
    json["mean_high"] = nullUnless(hasInterval && !times.empty(), mean.high * scale);
    return json;
}

OrderedJson toJson(const std::optional<TransferTimes>& transfers) {
    const auto figure = [&](Seconds TransferTimes::*time) {
        return transfers ? OrderedJson(inMicroseconds(*transfers.*time)) : OrderedJson();
    };
    return {{"min", figure(&TransferTimes::min)},
            {"mean", figure(&TransferTimes::mean)},
            {"p99", figure(&TransferTimes::p99)},
            {"max", figure(&TransferTimes::max)}};
}

OrderedJson toJson(const CollectiveResult& collective) {
    const auto gigabytes = [](std::optional<DataRate> rate) {
        return rate ? OrderedJson(rate->gbps / 8) : OrderedJson();
    };
    const LibraryChoice choice = collective.choice.value_or(LibraryChoice{});
    const bool isChosen = collective.choice.has_value();
    return {{"name", collective.label},
            {"algorithm", nullUnless(isChosen, choiceOf("library.algorithm", choice.algorithm).name)},
            {"protocol", nullUnless(isChosen, choiceOf("library.protocol", choice.protocol).name)},
            {"channels", nullUnless(isChosen, choice.channels)},
            {"bytes", collective.size.count},
            {"per_step", collective.perStep},
            {"time_us", collective.time ? OrderedJson(inMicroseconds(*collective.time)) : OrderedJson()},
            {"algbw_gbytes_per_s", gigabytes(collective.algorithmBandwidth)},
            {"busbw_gbytes_per_s", gigabytes(collective.busBandwidth)}};
}

OrderedJson toJson(const TimeLost& lost) {
    OrderedJson json;
    for (const LostTimeCause& cause : lostTimeCauses) {
        json[std::string(cause.key)] = inMicroseconds(lost.*cause.time);
    }
    return json;
}

OrderedJson servingToJson(const JobResult& job, bool hasInterval) {
    if (!job.serving) {
        return {};
    }
    return {{"replicas", job.serving->replicas},
            {"request_us", timesOf(job, job.stepTime, job.meanStep, 1, 1e6, hasInterval)},
            {"load", job.serving->load},
            {"failed_requests", job.serving->failedRequests.value}};
}

OrderedJson availabilityToJson(const JobResult& job) {
    if (!job.availability || !job.availability->strip) {
        return {};
    }
    const AvailabilityResult& own = *job.availability;
    OrderedJson json{{"goodput", toJson(own.goodput)},
                     {"checkpoint_interval_s", own.strip->interval.count()}};
    for (const WholeRunPart& part : wholeRunParts) {
        json["time_s"][std::string(part.key)] = (own.mean.*part.time).count();
    }
    for (std::size_t cause = 0; cause < interruptionCauses; ++cause) {
        json["interruptions"][std::string(interruptionKeys.at(cause))] = own.mean.interruptions.at(cause);
    }
    json["flaps"] = own.flaps();
    return json;
}

OrderedJson toJson(const LossConversion& loss) {
    return {{"per_operation", loss.operation.value},
            {"per_packet", loss.packet.value},
            {"per_bit", loss.bit.value},
            {"per_codeword", loss.codeword.value},
            {"per_bit_before_fec", loss.bitBeforeFec.value},
            {"links", loss.links}};
}

OrderedJson faultsToJson(const Result& result) {
    OrderedJson list = OrderedJson::array();
    for (const PlacedFault& fault : *result.faults) {
        list.push_back({{"index", fault.index},
                        {"kind", choiceOf("faults.0.kind", fault.spec.kind).name},
                        {"at", fault.place}});
    }
    return list;
}

/// A count, as an integer while one can hold it.
OrderedJson countOf(double count) {
    return count < 0x1p53 ? OrderedJson(static_cast<std::int64_t>(count)) : OrderedJson(count);
}

OrderedJson toJson(const std::optional<PacketCounts>& counts) {
    OrderedJson json;
    for (const PacketCounter& counter : std::span(packetCounters).first(counts ? packetCounters.size() : 0)) {
        json[std::string(counter.name)] = *counts.*counter.count;
    }
    return json;
}

OrderedJson toJson(const std::optional<FabricActivity>& activity) {
    if (!activity) {
        return {};
    }
    return {{"packet_hops", activity->packetHops},
            {"pause_frames", activity->pauseFrames},
            {"paused_us", inMicroseconds(activity->pausedTime)}};
}

OrderedJson toJson(const LostCosts& costs, double LostCost::*figure) {
    OrderedJson json;
    for (const LostCost& part : costs.parts) {
        json[std::string(part.key)] = part.*figure;
    }
    json[std::string(costs.total.key)] = costs.total.*figure;
    return json;
}

OrderedJson jobToJson(const Result& result, std::size_t index) {
    const JobResult& job = result.jobs[index];
    const bool hasSteps = !job.stepTime.empty();
    const bool hasCauses = hasSteps && result.engine == Engine::Flow;
    const bool severalFinished = result.runs * (1 - job.failedRuns.value) > 1.5;
    const LostCosts costs = priceTimeLost(result, index);
    OrderedJson collectives = OrderedJson::array();
    for (const CollectiveResult& collective : job.collectives) {
        collectives.push_back(toJson(collective));
    }
    return {{"name", job.name},
            {"gpus", job.gpus.size()},
            {"steps", job.steps},
            {"layout", nullUnless(!job.layout.empty(), job.layout)},
            {"explanation", explain(result, index).sentence},
            {"operations_per_step", countOf(job.operationsPerStep)},
            {"stall_probability",
             {{"formula", job.stall.formula.value},
              {"simulated", job.stall.simulated.value},
              {"low", job.stall.simulated.low},
              {"high", job.stall.simulated.high}}},
            {"slow_step_probability", nullUnless(hasCauses && !job.serving, toJson(job.noticeablySlow))},
            {"stalls_per_step", spreadOf(job.stallsPerStep, 1)},
            {"failed_runs", job.failedRuns.value},
            {"step_us",
             nullUnless(!job.serving, timesOf(job, job.stepTime, job.meanStep, 1, 1e6, result.runs > 1))},
            {"jct_s", nullUnless(!job.serving, timesOf(job, job.jct, job.meanJct,
                                                       static_cast<double>(job.steps), 1, severalFinished))},
            {"inference", servingToJson(job, severalFinished)},
            {"training", trainingToJson(result, index)},
            {"goodput", nullUnless(!job.serving, orNull(job.goodput()))},
            {"interruptions", orNull(job.interruptions())},
            {"availability", availabilityToJson(job)},
            {"slowdown_vs_alone", nullUnless(hasCauses, job.slowdownAgainstAlone)},
            {"lost_per_step_us", nullUnless(hasCauses, toJson(job.lostPerStep))},
            {"lost_gpu_hours", nullUnless(hasCauses, toJson(costs, &LostCost::gpuHours))},
            {"lost_money", nullUnless(hasCauses, toJson(costs, &LostCost::money))},
            {"diagnosis", job.diagnosis ? suspectsToJson(*job.diagnosis) : OrderedJson()},
            {"gpu_idle_share", nullUnless(hasSteps, job.gpuIdleShare)},
            {"gpu_hours_lost", nullUnless(!job.jct.empty(), job.gpuHoursLost().value_or(0))},
            {"transfer_us", toJson(job.transfers)},
            {"collectives", collectives},
            {"packets", toJson(job.packets)}};
}

OrderedJson toJson(const Gpu& gpu) {
    return {{"type", gpu.name},
            {"peak_tflops", gpu.peakTeraflops},
            {"attainable_tflops", gpu.matrixTeraflops * kernelFiguresOf(gpu.architecture).bf16Matrices},
            {"memory_gb", gpu.memory.asDouble() / 1e9}};
}

OrderedJson fabricToJson(const Inventory& inventory, const Scenario& scenario) {
    const FabricSpec& spec = scenario.fabric;
    const Bill bill = billOf(scenario);
    const SwitchChoice switches = chooseSwitches(spec);
    return {{"gpus", inventory.gpus},
            {"gpu", toJson(spec.gpu())},
            {"nodes", inventory.nodes},
            {"tiers", inventory.tiers},
            {"leaves", inventory.leaves},
            {"spines", inventory.spines},
            {"cores", inventory.cores},
            {"switches", inventory.switches()},
            {"switch", nullUnless(!spec.custom, describeSwitches(scenario))},
            {"planes", switches.planes},
            {"switch_ports", inventory.switchPorts},
            {"largest_switch_ports", inventory.largestSwitchPorts},
            {"cables", inventory.cables},
            {"bisection_gbps", inventory.bisection.gbps},
            {"transceivers", valueToJson(bill.countOf(PartKind::Transceiver))},
            {"cost", bill.cost.value},
            {"power_w", bill.power.value},
            {"cost_per_year", bill.perYear.value}};
}

OrderedJson linksToJson(const Result& result, std::span<const LinkId> links) {
    OrderedJson list = OrderedJson::array();
    for (const LinkId link : links) {
        list.push_back({{"link", result.fabric->linkName(link)},
                        {"utilization", result.loads->utilization(link)},
                        {"offered_load", result.loads->offered(link)},
                        {"paused", result.loads->isPaused(link)},
                        {"overflows", result.loads->overflows(link)}});
    }
    return list;
}

OrderedJson toJson(const Result& result, LinkDetail detail) {
    OrderedJson json{{"version", resultVersion},
                     {"engine", nameOf(result.engine)},
                     {"seed", result.scenario.seed},
                     {"runs", result.runs},
                     {"fabric", fabricToJson(result.inventory, result.scenario)},
                     {"hot_links", linksToJson(result, result.hotLinks)},
                     {"loss", toJson(LossConversion(result.scenario))},
                     {"protocol", choiceOf("transport.protocol", result.scenario.protocol()).name},
                     {"faults", faultsToJson(result)},
                     {"activity", toJson(result.activity)},
                     {"warnings", result.warnings},
                     {"jobs", OrderedJson::array()}};
    for (std::size_t job = 0; job < result.jobs.size(); ++job) {
        json["jobs"].push_back(jobToJson(result, job));
    }
    if (detail == LinkDetail::All) {
        std::vector<LinkId> all(result.fabric->links().size());
        std::iota(all.begin(), all.end(), 0);
        json["links"] = linksToJson(result, all);
    }
    return json;
}

} // namespace

std::string resultToJson(const Result& result, LinkDetail detail) {
    return documentText(toJson(result, detail));
}

std::string checkToJson(const EngineCheck& check) {
    const Scenario& scenario = check.scaleDown.scenario;
    OrderedJson jobs = OrderedJson::array();
    for (std::size_t job = 0; job < scenario.jobs.size(); ++job) {
        const EngineGap gap = check.isChecked() ? EngineGap(check.results, job) : EngineGap();
        jobs.push_back({{"name", jobName(scenario, job)},
                        {"verdict", check.verdict(job)},
                        {"step_error", orNull(gap.step)},
                        {"excess_error", orNull(gap.excess)},
                        {"noise", orNull(gap.noise)}});
    }
    const auto resultOrNull = [](const std::shared_ptr<const Result>& result) {
        return result ? toJson(*result, LinkDetail::Hottest) : OrderedJson();
    };
    return documentText({{"version", resultVersion},
                         {"checked", check.isChecked()},
                         {"reduction", check.scaleDown.changes},
                         {"jobs", jobs},
                         {"flow", resultOrNull(check.results.flow)},
                         {"packet", resultOrNull(check.results.packet)}});
}

std::string calculationToJson(const StallCalculation& calculation) {
    return documentText({{"version", resultVersion},
                         {"gpus", calculation.gpus},
                         {"operations_per_gpu", calculation.operationsPerGpu},
                         {"loss_rate", calculation.loss.value},
                         {"stall_probability", calculation.cluster().value},
                         {"single_gpu_stall_probability", calculation.singleGpu().value},
                         {"verdict", calculation.verdict()}});
}

} // namespace stallscope
