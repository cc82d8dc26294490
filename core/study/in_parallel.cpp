#include "core/study/in_parallel.h"

#include "core/base/cancellation.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace stallscope {

int threadsFor(int requested) {
    return requested > 0 ? requested : static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

int threadsFor(int requested, std::uint32_t gpus) {
    // A run takes up to 3.5 kB for each GPU.
    constexpr std::uint32_t gpusOnAllThreads = 1U << 20U;
    const auto fitting = static_cast<int>(std::max(2U, gpusOnAllThreads / std::max(gpus, 1U)));
    return requested > 0 ? requested : std::min(threadsFor(0), fitting);
}

bool runInParallel(std::size_t count, int threads, const std::stop_token& stop,
                   const std::function<void(std::size_t, const std::stop_token&)>& task) {
    std::stop_source halt;
    const std::stop_callback forwardStop(stop, [&] { halt.request_stop(); });
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        try {
            for (std::size_t index = next++; index < count && !halt.stop_requested(); index = next++) {
                task(index, halt.get_token());
            }
        } catch (const Cancelled&) {
            return;
        } catch (...) {
            halt.request_stop();
            throw;
        }
    };
    std::vector<std::future<void>> workers(std::min<std::size_t>(threadsFor(threads), count));
    std::ranges::generate(workers, [&] { return std::async(std::launch::async, work); });
    std::ranges::for_each(workers, &std::future<void>::get);
    return !stop.stop_requested();
}

} // namespace stallscope
