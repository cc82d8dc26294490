#pragma once

#include "ui/export/report/report_facts.h"

#include <QByteArray>

namespace stallscope::ui {

/// The PDF for a design review, in the light theme. Call it on the UI thread, as it draws charts.
QByteArray typesetReport(const ReportFacts& facts);

} // namespace stallscope::ui
