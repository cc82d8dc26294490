#pragma once

namespace stallscope {

/// Hands memory that has been freed back to the system. glibc keeps it for the thread that freed it, where no
/// other can use it. Elsewhere this does nothing.
void releaseFreeMemory();

} // namespace stallscope
