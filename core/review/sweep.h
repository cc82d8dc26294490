#pragma once

#include "core/review/sweep_axis.h"
#include "core/review/sweep_figures.h"

#include <stop_token>

namespace stallscope {

/// For each point, unless the scenario has fewer. All points use common random numbers, so curves are smooth.
constexpr int defaultSweepRuns = 20;
constexpr std::size_t maxSweepPoints = 100000;

/// All that decides a sweep's figures. Points are numbered along the first axis, and then along the second.
struct SweepPlan {
    Scenario scenario;
    /// One or two.
    std::vector<SweepAxis> axes;
    int runs = defaultSweepRuns;
    std::size_t job = 0;
    Engine engine = Engine::Flow;
    /// Of estimated CPU time for a point on the packet engine.
    Seconds maxPacketTime{3600};

    std::size_t columns() const { return axes.front().values.size(); }
    std::size_t rows() const { return axes.size() > 1 ? axes[1].values.size() : 1; }
    std::size_t size() const { return columns() * rows(); }
    /// One for each axis.
    std::vector<Value> valuesAt(std::size_t point) const;
    /// With its own runs, and with jobs scaled to the GPU count. Throws InputError where the values do not
    /// fit the rest.
    Scenario scenarioWith(std::span<const Value> values) const;
    /// Throws InputError for too many axes or points, or a key that is swept twice.
    void check() const;
    /// One for each parameter that changes nothing at any point.
    std::vector<std::string> warnings() const;
    bool operator==(const SweepPlan&) const = default;
};

/// A figure at a point.
struct SweepReading {
    double value = 0;
    /// 95%. Unset for a figure that has none, and below two runs.
    std::optional<std::pair<double, double>> interval;

    bool operator==(const SweepReading&) const = default;
};

struct SweepPoint {
    /// In the order of `sweepFigures`, each unset where it does not apply.
    std::vector<std::optional<SweepReading>> figures{sweepFigures().size()};
    std::vector<std::string> warnings;
    /// Why it cannot run, or empty.
    std::string problem;

    bool operator==(const SweepPoint&) const = default;
};

struct Sweep {
    explicit Sweep(SweepPlan given) : plan(std::move(given)), points(plan.size()) {}

    /// Those that are unset, coarse to fine: the corners, then the middles between them, and so on.
    std::vector<std::size_t> pending() const;

    SweepPlan plan;
    /// Unset until simulated.
    std::vector<std::optional<SweepPoint>> points;
};

/// Simulates `points`, starting them in their order. `onPoint` is called for one at a time, on any thread.
/// The figures do not depend on `threads`, of which 0 is every core. Returns false when stopped.
bool simulateSweep(const SweepPlan& plan, std::span<const std::size_t> points,
                   const std::function<void(std::size_t, SweepPoint)>& onPoint, int threads = 0,
                   const std::stop_token& stop = {});

} // namespace stallscope
