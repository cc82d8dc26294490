#include "core/study/file_findings.h"

#include "core/scenario/custom_fabric.h"

namespace stallscope {

std::span<const std::string> fileWarningsOf(const Scenario& scenario) {
    if (scenario.findings) {
        return scenario.findings->warnings;
    }
    return scenario.fabric.custom ? scenario.fabric.custom->warnings : std::span<const std::string>();
}

void addFileWarnings(std::vector<std::string>& warnings, const Scenario& scenario) {
    const std::span<const std::string> own = fileWarningsOf(scenario);
    const auto first = warnings.insert(warnings.begin(), own.begin(), own.end());
    if (scenario.findings && scenario.findings->isOfLog &&
        scenario.findings->asImported.fabric != scenario.fabric) {
        for (std::string& warning : std::span(first, own.size())) {
            warning += " This was found when the log was opened, before the fabric was changed.";
        }
    }
}

void addFileProblems(Diagnosis& diagnosis, const Scenario& scenario) {
    const std::span<const std::string> warnings = fileWarningsOf(scenario);
    if (!warnings.empty() && std::ranges::none_of(diagnosis.suspects, isFault, &Suspect::finding)) {
        diagnosis.summary += " However, the imported file has warnings. " + warnings.front();
    }
}

std::shared_ptr<const Diagnosis> measuredDiagnosisOf(const Scenario& scenario) {
    if (!scenario.findings) {
        return nullptr;
    }
    Scenario imported = scenario.findings->asImported;
    imported.name = scenario.name;
    imported.description = scenario.description;
    imported.seed = scenario.seed;
    imported.runs = scenario.runs;
    imported.takePricesOf(scenario);
    return imported == scenario ? scenario.findings->diagnosis : nullptr;
}

} // namespace stallscope
