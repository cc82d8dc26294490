#pragma once

#include "core/imports/text_lines.h"
#include "core/imports/timing_sheet.h"

/// As in topology_readers.h.
namespace stallscope {

bool looksLikeTimingTable(const TextLines& lines);
TimingSheet readTimingTable(const TextLines& lines);

bool looksLikeChromeTrace(std::string_view text);
TimingSheet readChromeTrace(std::string_view text);

} // namespace stallscope
