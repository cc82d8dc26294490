#pragma once

#include <cstdint>

namespace stallscope {

/// Hands freed memory back to the system, if a fabric of so many GPUs leaves enough to be worth it. glibc
/// keeps it for the thread that freed it, where no other can use it.
void releaseFreeMemory(std::uint32_t gpus);

} // namespace stallscope
