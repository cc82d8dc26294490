#pragma once

#include "core/imports/text/text_lines.h"
#include "core/imports/timings/timing_sheet.h"

#include <stop_token>

/// As in topology_readers.h.
namespace stallscope {

bool looksLikeTimingTable(const TextLines& lines);
TimingSheet readTimingTable(const TextLines& lines);

/// The start of the text is enough.
bool looksLikeChromeTrace(std::string_view text);
TimingSheet readChromeTrace(std::string_view text, const std::stop_token& stop);

} // namespace stallscope
