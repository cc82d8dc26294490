#include "core/formats/samples_csv.h"

#include "core/base/format.h"
#include "core/diagnosis/step_timings.h"
#include "core/formats/csv.h"

#include <cmath>

namespace stallscope {
namespace {

template <typename Sample>
double totalWeight(const std::vector<Sample>& samples) {
    double total = 0;
    for (const Sample& sample : samples) {
        total += sample.weight;
    }
    return total;
}

std::string microsecondsCell(Seconds time) {
    return formatExact(Microseconds(time).count());
}

/// To the nanosecond, as a float's further digits are noise.
std::string profiledTime(const RankTimes& times, std::size_t step, Rank rank) {
    return times.empty() ? "" : formatExact(std::round(1e9 * times.inStep(step)[rank]) / 1e3);
}

/// Writes rows that all start with the same fields.
struct RowWriter {
    const TextSink& sink;
    std::string start;

    RowWriter with(std::initializer_list<std::string> fields) const {
        RowWriter longer = *this;
        for (const std::string& field : fields) {
            longer.start.append(",").append(field);
        }
        return longer;
    }
    void write(std::initializer_list<std::string> fields) const { sink(with(fields).start + '\n'); }
};

void writeStepRows(const JobResult& job, const RowWriter& rows) {
    if (job.sampledSteps.empty()) {
        for (const WeightedSample& request : job.stepTime.samples()) {
            rows.write({"", "", formatExact(request.weight), microsecondsCell(Seconds{request.value}), ""});
        }
    }
    const double total = totalWeight(job.sampledSteps);
    for (const SampledStep& step : job.sampledSteps) {
        rows.write({std::to_string(step.id.run), std::to_string(step.id.step),
                    formatExact(step.weight / total), microsecondsCell(step.duration),
                    formatExact(step.losses)});
    }
}

void writeCompletionRows(const JobResult& job, const RowWriter& rows) {
    const double total = totalWeight(job.sampledJobs);
    for (const SampledJob& sample : job.sampledJobs) {
        rows.write({std::to_string(sample.run), formatExact(sample.weight / total),
                    formatExact(sample.jct.count())});
    }
}

void writeRankRows(const StepTimings& timings, const RowWriter& rows) {
    const double total = totalWeight(timings.steps);
    for (std::size_t at = 0; at < timings.steps.size(); ++at) {
        const TimedStep& step = timings.steps[at];
        const RowWriter ofStep = rows.with(
            {std::to_string(step.number), formatExact(step.weight / total), microsecondsCell(step.duration)});
        for (Rank rank = 0; rank < timings.ranks(); ++rank) {
            ofStep.write({std::to_string(rank), std::to_string(timings.gpus[rank]),
                          profiledTime(timings.lateStart, at, rank), profiledTime(timings.compute, at, rank),
                          profiledTime(timings.send, at, rank), profiledTime(timings.receive, at, rank)});
        }
    }
}

std::string_view headerOfSamples(SampleKind kind) {
    if (kind == SampleKind::Ranks) {
        return "job,name,step,weight,step_us,rank,gpu,late_start_us,compute_us,send_us,receive_us\n";
    }
    return kind == SampleKind::Jobs ? "job,name,run,weight,jct_s\n"
                                    : "job,name,run,step,weight,step_us,losses\n";
}

} // namespace

void writeSamples(const Result& result, SampleKind kind, const TextSink& sink) {
    sink(headerOfSamples(kind));
    for (std::size_t index = 0; index < result.jobs.size(); ++index) {
        const JobResult& job = result.jobs[index];
        const RowWriter rows{sink, std::to_string(index) + ',' + csvText(job.name)};
        if (kind == SampleKind::Steps) {
            writeStepRows(job, rows);
        } else if (kind == SampleKind::Jobs) {
            writeCompletionRows(job, rows);
        } else if (job.timings) {
            writeRankRows(*job.timings, rows);
        }
    }
}

std::string whyNoSamples(const JobResult& job, SampleKind kind) {
    if (kind == SampleKind::Steps) {
        return job.stepTime.empty() ? "no " + job.stepName() + " finishes" : "";
    }
    if (job.serving) {
        return "it serves requests, so it has no steps and no completion time";
    }
    if (kind == SampleKind::Jobs) {
        return job.sampledJobs.empty() ? "no run finishes" : "";
    }
    return job.timings ? "" : "no step of the first run finishes";
}

} // namespace stallscope
