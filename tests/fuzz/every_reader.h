#pragma once

#include <string>

namespace stallscope::test {

/// Offers the bytes to the readers of files, lessons and codes, and tells whether one took them. A refusal is
/// fine. Any other exception is a bug, as is an import that changes when it is saved and loaded.
bool offerToEveryReader(const std::string& bytes);

} // namespace stallscope::test
