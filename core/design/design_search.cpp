#include "core/design/design_search.h"

#include "core/base/cancellation.h"
#include "core/design/design_text.h"
#include "core/scenario/fault_types.h"

namespace stallscope {
namespace {

int runsForSearch(const Scenario& scenario) {
    return std::min(scenario.runs, std::clamp(16384 / scenario.fabric.gpus, 4, 16));
}

bool belongsToOneFabric(const FaultSpec& fault) {
    const PlaceKind place = placeKindOf(fault.at);
    return place == PlaceKind::Link || place == PlaceKind::Switch;
}

DesignSearch runSearch(Scenario start, const Requirements& requirements, const DesignSearchOptions& options,
                       const std::stop_token& stop) {
    DesignSearch search{.requirements = requirements, .runs = options.runs.value_or(runsForSearch(start))};
    if (std::erase_if(start.faults, belongsToOneFabric) > 0) {
        search.notes.emplace_back(
            "Faults at a named link or switch belong to one fabric, so the search leaves "
            "them out of every design.");
    }
    const std::vector<Design> designs = listDesigns(start, requirements.varied);
    const std::vector<DesignWorkload> workloads = workloadsOn(start, requirements);
    const TrialBudget budget{search.runs, options.threads, stop};
    DesignTrials trials(workloads, designs, budget);
    search.candidates = designs.size();
    search.pendingChecks = options.checksSensitivity ? sensitivityCheckCount : 0;
    search.ideals.assign(trials.ideals().begin(), trials.ideals().end());
    std::ranges::transform(workloads, std::back_inserter(search.workloads), &DesignWorkload::name);
    std::ranges::move(notesOnWorkloads(search.workloads, search.ideals), std::back_inserter(search.notes));

    const auto report = [&] {
        throwIfStopped(stop);
        if (options.onProgress) {
            options.onProgress(search);
        }
    };
    const auto takeProgress = [&](const std::vector<RatedDesign>& rated, std::size_t decided) {
        search.designs.insert(search.designs.end(), rated.begin() + std::ssize(search.designs), rated.end());
        search.decided = decided;
        report();
    };
    const SearchOutcome outcome =
        branchAndBound(designs, trials,
                       {.goal = options.triesEverything ? SearchGoal::Everything : SearchGoal::Front,
                        .maxSlowdown = requirements.maxSlowdown,
                        .start = start,
                        .onProgress = takeProgress});

    if (const std::optional<std::size_t> chosen = search.cheapest(); chosen && options.checksSensitivity) {
        const SearchTask task{
            SearchGoal::Cheapest, requirements.maxSlowdown, start, {}, outcome.indices[*chosen]};
        checkSensitivity(designs, trials, task, requirements, budget, [&](SensitivityCheck check) {
            search.checks.push_back(std::move(check));
            --search.pendingChecks;
            report();
        });
    }
    search.pendingChecks = 0;
    return search;
}

} // namespace

std::optional<DesignSearch> searchDesigns(const Scenario& scenario, const Requirements& requirements,
                                          const DesignSearchOptions& options, const std::stop_token& stop) {
    try {
        return runSearch(scenario, requirements, options, stop);
    } catch (const Cancelled&) {
        return std::nullopt;
    }
}

} // namespace stallscope
