#include "core/base/format.h"
#include "core/design/design_space.h"
#include "ui/export/report/report_sections.h"
#include "ui/fabric/fabric_picture.h"
#include "ui/fabric/scene/scene_builder.h"
#include "ui/theme/theme.h"

namespace stallscope::ui {
namespace {

void addFabricKey(PrintedDocument& page, const Result& result) {
    const Theme& theme = currentTheme();
    std::vector<Swatch> loads{{"Offered load"}, {"idle", theme.loadColor(0)}};
    for (const double load : {1.0, 1.1, 2.0, 3.0}) {
        loads.push_back({formatPercent(load), theme.loadColor(load)});
    }
    const Theme::LoadStop& highest = theme.loadScale.back();
    loads.push_back({"≥" + formatPercent(highest.load), highest.color});
    page.addKey(loads);
    if (result.jobs.size() > 1) {
        std::vector<Swatch> jobs{{"Jobs"}};
        for (std::size_t job = 0; job < result.jobs.size(); ++job) {
            jobs.push_back({result.jobs[job].name, theme.jobColor(job)});
        }
        page.addKey(jobs);
    }
}

} // namespace

Picture printedFabric(const Result& result, const FabricModel& fabric, const StepTrace* critical) {
    constexpr std::size_t linesOnPaper = 768;
    const QSize size = PrintedDocument::pictureSize(1, result.inventory.tiers > 2 ? 20 : 16);
    SceneRequest request{.size = size, .lineBudget = linesOnPaper, .faults = *result.faults};
    if (critical) {
        request.critical = {critical->criticalLinks, critical->criticalGpus};
        request.isOfFirstRun = critical->id.run == 0;
    }
    return pictureOf(buildScene(fabric, request), size);
}

void addFabrics(PrintedDocument& page, const ReviewFacts& review) {
    const ShortlistTrial& trial = review.trial;

    page.addText(trial.designs.size() > 1 ? "The fabrics" : "The fabric", TextStyle::Heading);
    page.addIntroduction(
        "Colours show the offered load in the first run of " + briefName(trial.workloads.front()) +
        ": the traffic that senders would put on a link if nothing slowed them, divided by the link "
        "rate. Above 100%, flows wait for each other. A line that stands for many links shows the worst.");
    for (std::size_t design = 0; design < trial.designs.size(); ++design) {
        page.addText(numberedName(review, design), TextStyle::Subheading);
        const Result* result = trial.studies[design].front().result.get();
        if (result == nullptr) {
            page.addText("It cannot run: " + trial.designs[design].problem() + ".");
            continue;
        }
        const FabricSpec& spec = result->scenario.fabric;
        const std::string kind = describeDesign(result->scenario);
        page.addIntroduction(
            (trial.designs[design].name.ends_with(kind) ? "" : kind + ". ") + std::string(spec.gpu().label) +
            " · " + (result->fabric->hasSites() ? describeSites(*result->fabric, spec) + " · " : "") +
            describeInventory(result->inventory, result->scenario));
        page.addPictures({printedFabric(*result, *review.fabrics[design])});
        addFabricKey(page, *result);
    }
}

} // namespace stallscope::ui
