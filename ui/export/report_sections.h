#pragma once

#include "ui/export/report_facts.h"
#include "ui/export/typesetter.h"
#include "ui/fabric/scene/scene_builder.h"

/// The parts of the report, in order.
namespace stallscope::ui {

void addSummary(Typesetter& page, const ReportFacts& facts);
void addFabric(Typesetter& page, const ReportFacts& facts);
void addResults(Typesetter& page, const ReportFacts& facts);
/// Nothing where there is no A.
void addComparison(Typesetter& page, const ReportFacts& facts);
void addDiagnosis(Typesetter& page, const ReportFacts& facts);
void addRemedies(Typesetter& page, const ReportFacts& facts);
void addLossBudget(Typesetter& page, const ReportFacts& facts);

Picture printedFabric(const ReportFacts& facts, const StepTrace* critical = nullptr);
/// On one line, and cut short where it would fill several.
std::string briefName(const std::string& name);
/// "–" for a figure that a job lacks.
std::string timeOrDash(bool isKnown, double seconds);

} // namespace stallscope::ui
