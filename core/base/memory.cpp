#include "core/base/memory.h"

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace stallscope {

void releaseFreeMemory([[maybe_unused]] std::uint32_t gpus) {
#ifdef __GLIBC__
    // From here on, one simulated run leaves a hundred megabytes or more.
    constexpr std::uint32_t leastGpus = 16384;
    if (gpus >= leastGpus) {
        malloc_trim(0);
    }
#endif
}

} // namespace stallscope
