#include "core/review/sweep_figures.h"

#include "core/base/format.h"
#include "core/base/number_text.h"

namespace stallscope {
namespace {

using Measured = std::optional<Estimate>;

Estimate exactly(double value) {
    return {value, value, value};
}

/// (figure − less) × factor, and not below zero.
Estimate rescaled(const Estimate& figure, double less, double factor) {
    const auto convert = [&](double value) { return std::max(0.0, value - less) * factor; };
    return {convert(figure.value), convert(figure.low), convert(figure.high)};
}

Measured slowdownAgainstIdeal(const Result& /*result*/, const JobResult& job) {
    const double ideal = job.nonBlockingStep().count();
    return job.stepTime.empty() || ideal <= 0 ? Measured() : rescaled(job.meanStep, ideal, 1 / ideal);
}

Measured slowdownFromLoss(const Result& result, const JobResult& job) {
    const double lost = std::max(0.0, job.lostPerStep.loss.count());
    const bool applies = result.engine == Engine::Flow && job.meanStep.value > lost;
    return applies ? exactly(lost / (job.meanStep.value - lost)) : Measured();
}

Measured stepAt(const JobResult& job, double share) {
    return job.stepTime.empty() ? Measured() : exactly(1e6 * job.stepTime.quantile(share));
}

Measured lostAtPrice(const JobResult& job, double price) {
    const double perSecond = price * static_cast<double>(job.gpus.size()) / 3600;
    return job.jct.empty() ? Measured() : rescaled(job.meanJct, job.nonBlockingJct().count(), perSecond);
}

template <double Throughput::*Figure>
Measured ofThroughput(const Result& /*result*/, const JobResult& job) {
    const std::optional<Throughput> throughput = job.throughput();
    return throughput && std::isfinite(*throughput.*Figure) ? exactly(*throughput.*Figure) : Measured();
}

constexpr std::array figureTable{
    SweepFigure{"slowdown", "Slowdown against ideal", FigureUnit::Ratio, true, slowdownAgainstIdeal},
    SweepFigure{"loss_slowdown", "Slowdown from loss", FigureUnit::Ratio, false, slowdownFromLoss},
    SweepFigure{
        "jct_s", "Mean JCT", FigureUnit::Second, true,
        [](const Result&, const JobResult& job) { return job.jct.empty() ? Measured() : job.meanJct; }},
    SweepFigure{"step_mean_us", "Mean step", FigureUnit::Microsecond, true,
                [](const Result&, const JobResult& job) {
                    return job.stepTime.empty() ? Measured() : rescaled(job.meanStep, 0, 1e6);
                }},
    SweepFigure{"step_p50_us", "Step p50", FigureUnit::Microsecond, false,
                [](const Result&, const JobResult& job) { return stepAt(job, 0.5); }},
    SweepFigure{"step_p99_us", "Step p99", FigureUnit::Microsecond, false,
                [](const Result&, const JobResult& job) { return stepAt(job, 0.99); }},
    SweepFigure{"stall_probability", "P(stall) per step", FigureUnit::Chance, false,
                [](const Result& result, const JobResult& job) {
                    const bool isSimulated = result.engine == Engine::Packet;
                    return Measured(
                        exactly(isSimulated ? job.stall.simulated.value : job.stall.formula.value));
                }},
    SweepFigure{"failed_runs", "Failed runs", FigureUnit::Chance, true,
                [](const Result&, const JobResult& job) { return Measured(job.failedRuns); }},
    SweepFigure{"gpu_hours_lost", "GPU-hours lost", FigureUnit::GpuHour, true,
                [](const Result&, const JobResult& job) { return lostAtPrice(job, 1); }},
    SweepFigure{"money_lost", "Money lost", FigureUnit::Money, true,
                [](const Result& result, const JobResult& job) {
                    return lostAtPrice(job, result.scenario.gpuHourPrice);
                }},
    SweepFigure{"switches", "Switches", FigureUnit::Piece, false,
                [](const Result& result, const JobResult&) {
                    return Measured(exactly(result.inventory.switches()));
                }},
    SweepFigure{
        "cables", "Cables", FigureUnit::Piece, false,
        [](const Result& result, const JobResult&) { return Measured(exactly(result.inventory.cables)); }},
    SweepFigure{"tokens_per_s", "Tokens per second", FigureUnit::TokenRate, false,
                ofThroughput<&Throughput::tokensPerSecond>},
    SweepFigure{"mfu", "MFU", FigureUnit::Share, false, ofThroughput<&Throughput::mfu>},
    SweepFigure{"days_to_train", "Days to train", FigureUnit::Day, false,
                ofThroughput<&Throughput::daysToTrain>},
    SweepFigure{"memory_gb", "Memory per GPU", FigureUnit::Gigabyte, false,
                [](const Result&, const JobResult& job) {
                    return job.training ? exactly(job.training->memory.total() / 1e9) : Measured();
                }},
    SweepFigure{"goodput", "Goodput", FigureUnit::Share, true,
                [](const Result&, const JobResult& job) {
                    return job.jct.empty()    ? Measured()
                           : job.availability ? job.availability->goodput
                                              : exactly(1);
                }},
    SweepFigure{"interruptions", "Interruptions", FigureUnit::Piece, false,
                [](const Result&, const JobResult& job) {
                    const std::optional<double> count = job.interruptions();
                    return count ? exactly(*count) : Measured();
                }},
};

} // namespace

std::string SweepFigure::format(double value) const {
    switch (unit) {
    case FigureUnit::Ratio:
    case FigureUnit::Share:
        return formatPercent(value);
    case FigureUnit::Chance:
        return formatProbability({value});
    case FigureUnit::Second:
        return formatDuration(Seconds{value});
    case FigureUnit::Microsecond:
        return formatDuration(Microseconds{value});
    case FigureUnit::Money:
        return formatMoney(value);
    case FigureUnit::TokenRate:
        return formatLargeCount(value);
    case FigureUnit::Gigabyte:
        return formatNumber(value) + " GB";
    case FigureUnit::Day:
    case FigureUnit::GpuHour:
    case FigureUnit::Piece:
        break;
    }
    return formatNumber(value);
}

std::optional<double> SweepFigure::read(std::string_view text) const {
    try {
        if (unit == FigureUnit::Second || unit == FigureUnit::Microsecond) {
            return readTime(text, unit == FigureUnit::Second ? 0 : -6);
        }
        if (unit == FigureUnit::TokenRate) {
            return readLargeCount(text);
        }
        text.remove_suffix(unit == FigureUnit::Gigabyte && text.ends_with("GB") ? 2 : 0);
        return unit == FigureUnit::Chance ? readProbability(text)
                                          : readNumber(text.substr(text.starts_with('$') ? 1 : 0));
    } catch (const AmbiguousNumber&) {
        return std::nullopt;
    }
}

std::span<const SweepFigure> sweepFigures() {
    return figureTable;
}

std::size_t sweepFigureIndex(std::string_view key) {
    return std::ranges::find(figureTable, key, &SweepFigure::key) - figureTable.begin();
}

} // namespace stallscope
