#pragma once

#include "core/lesson/figure_name.h"

#include <deque>

namespace stallscope {

/// The CPU time of the check that a lesson's packet figures come from.
inline constexpr Seconds lessonPacketBudget{3};

/// Simulates what lessons ask about, and keeps the latest answers. For one thread at a time. What simulates
/// throws InputError for a scenario that cannot run, and Cancelled when stopped.
class LessonSimulator {
public:
    /// A settled result that someone else has simulated for that scenario.
    void offer(const Scenario& scenario, std::shared_ptr<const Result> result);
    std::shared_ptr<const Result> resultOf(const Scenario& scenario, Engine engine,
                                           const std::stop_token& stop);
    /// Gives names their values. The simulator, the page and the scenario must outlive it.
    Lookup lookupFor(const LessonPage& page, const Scenario& onScreen, const std::stop_token& stop);

private:
    struct Entry {
        Scenario scenario;
        std::shared_ptr<const Result> result;
        std::map<std::pair<const LessonFigure*, std::size_t>, Reading> readings;
    };

    Entry* find(const Scenario& scenario, Engine engine);
    Reading measure(const FigureName& name, const Scenario& scenario, Engine engine,
                    const std::stop_token& stop);

    std::deque<Entry> entries_;
};

} // namespace stallscope
