#pragma once

#include "core/scenario/scenario.h"

#include <string>
#include <vector>

namespace stallscope {

/// A scenario file for print, in lines of at most `width` characters, which should be 60 or more. It still
/// reads when copied from a page: it is plain ASCII, no string crosses a line, and none has a run of spaces.
/// To that end it leaves out the description and cuts long names short, neither of which changes a figure.
std::vector<std::string> listScenario(const Scenario& scenario, std::size_t width);

} // namespace stallscope
