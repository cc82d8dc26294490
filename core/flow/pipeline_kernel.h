#pragma once

#include "core/flow/stage_timing.h"
#include "core/workload/plan.h"

#include <stop_token>

namespace stallscope {

/// Trees and chains. With A[j] the time at which a node has message j from all that feed it, a connection out
/// of it has sent that message at
///     F[j] = max(F[j−1] + s, A[j] + f) + d[j],
/// where s is its time for a message beside the stage's other traffic, f the same while the pipeline fills,
/// and d the recovery delay. Without loss two cells a connection give that exactly.
class PipelineKernel {
public:
    /// Above this many cells in a pass, neighbouring messages share one.
    static constexpr double mostCells = 2e7;
    /// Above this many losses of a kind, fewer and longer ones stand for them.
    static constexpr double mostEvents = 1e6;

    explicit PipelineKernel(std::stop_token stop = {}, double cells = mostCells, double events = mostEvents)
        : stop_(std::move(stop)), cells_(cells), eventLimit_(events) {}

    /// Moves each rank's clock on to when it has all the data. Gives the number of losses.
    double play(const Stage& stage, const StageTiming& timing, const MishapDraw& draw,
                std::span<double> clock);

    /// How many cells a connection gets in a strand that meets a loss.
    static std::uint32_t cellsFor(const Stage& stage, const Strand& strand, double cells = mostCells);

private:
    struct Delay {
        std::uint32_t message = 0;
        float time = 0;
    };

    void sortEvents(std::size_t connections);
    double drawEvents(const Stage& stage, const StageTiming& timing, const MishapDraw& draw);
    void playStrand(const Stage& stage, const Strand& strand, const StageTiming& timing);

    std::stop_token stop_;
    double cells_;
    double eventLimit_;
    std::vector<MishapEvent> events_;
    /// The events by connection, and where each connection's start.
    std::vector<Delay> sorted_;
    std::vector<std::uint32_t> firstEvent_;
    /// By connection, the mean delay for each message that the events leave out.
    std::vector<float> drift_;
    std::vector<std::uint32_t> nodeOfRank_;
    /// By node, in seconds from the group's latest start.
    std::vector<double> nodeReady_;
    std::vector<double> nodeDone_;
    std::vector<float> arrivals_; ///< by node and cell
    std::vector<float> delays_;   ///< by cell
};

} // namespace stallscope
