#pragma once

#include "core/imports/opened_file.h"

/// What a file holds.
namespace stallscope {

/// A label and a value on each row.
std::vector<std::pair<std::string, std::string>> describeContents(const OpenedFile& file);
/// Its keys are a promise: add to them, never rename.
std::string contentsToJson(const OpenedFile& file);

} // namespace stallscope
