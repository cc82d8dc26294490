#pragma once

#include <string>

namespace stallscope::test {

/// Offers the bytes to the reader of files, lessons, codes or shards, and tells whether it took them. A
/// refusal is fine. Any other exception is a bug, as is a scenario that changes when it is saved and loaded.
bool offerToEveryReader(const std::string& bytes);

} // namespace stallscope::test
