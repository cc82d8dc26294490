#pragma once

#include "ui/export/print/printed_document.h"
#include "ui/export/report/report_facts.h"

/// The parts of the report, in order.
namespace stallscope::ui {

void addRecommendation(PrintedDocument& page, const ReviewFacts& review);
void addFabrics(PrintedDocument& page, const ReviewFacts& review);
void addSearch(PrintedDocument& page, const ReviewFacts& review);
void addWhereTimeGoes(PrintedDocument& page, const ReviewFacts& review);
void addLossTradeOff(PrintedDocument& page, const ReportFacts& facts);
void addBills(PrintedDocument& page, const ReportFacts& facts);
void addRemedies(PrintedDocument& page, const ReportFacts& facts);
void addValidation(PrintedDocument& page, const ReportFacts& facts);

void addSummary(PrintedDocument& page, const ScenarioFacts& facts, const RemedyTrial& remedies);
void addResults(PrintedDocument& page, const ScenarioFacts& facts);
/// Nothing where there is no A.
void addComparison(PrintedDocument& page, const ScenarioFacts& facts);
void addDiagnosis(PrintedDocument& page, const ScenarioFacts& facts);

/// Returns the files to attach.
std::vector<PdfAttachment> addRawSettings(PrintedDocument& page, const ReportFacts& facts);

Picture printedFabric(const Result& result, const FabricModel& fabric, const StepTrace* critical = nullptr);
/// On one line, and cut short where it would fill several.
std::string briefName(const std::string& name);
/// "2. Three tiers"
std::string numberedName(const ReviewFacts& review, std::size_t design);
/// "This is for “Three tiers” under DeepSeek-V3."
std::string describeFeatured(const ReportFacts& facts);
/// "–" for a figure that a job lacks.
std::string timeOrDash(bool isKnown, double seconds);

} // namespace stallscope::ui
