#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stop_token>

namespace stallscope {

/// How many threads a request stands for: 0 is every core.
int threadsFor(int requested);
/// The same for threads that each hold a run on so many GPUs. 0 is then as many cores as fit in about 4 GB.
int threadsFor(int requested, std::uint32_t gpus);

/// Starts tasks 0 to `count` − 1 in order. A task that throws stops the others, and its exception is passed
/// on. Returns false when stopped; a task may then throw Cancelled.
bool runInParallel(std::size_t count, int threads, const std::stop_token& stop,
                   const std::function<void(std::size_t, const std::stop_token&)>& task);

} // namespace stallscope
