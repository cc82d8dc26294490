#pragma once

#include "core/base/format.h"

#include <algorithm>
#include <ctime>
#include <functional>
#include <iostream>
#include <vector>

#ifdef __unix__
#include <sys/resource.h>
#endif

/// What the benchmarks share.
namespace stallscope::test {

struct Timing {
    Seconds wall{};
    /// Of all threads.
    Seconds cpu{};
};

inline Seconds cpuBetween(std::clock_t from, std::clock_t to) {
    return Seconds{static_cast<double>(to - from) / CLOCKS_PER_SEC};
}

inline Timing timeOnce(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t startOfCpu = std::clock();
    work();
    return {std::chrono::steady_clock::now() - start, cpuBetween(startOfCpu, std::clock())};
}

inline Timing medianTiming(std::size_t repeats, const std::function<void()>& work) {
    std::vector<Timing> timings(repeats);
    std::ranges::generate(timings, [&] { return timeOnce(work); });
    std::ranges::sort(timings, {}, &Timing::wall);
    return timings[repeats / 2];
}

/// Of this process so far. 0 where the system does not tell it in KiB.
inline double peakMebibytes() {
#ifdef __unix__
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / 0x1p10;
#else
    return 0;
#endif
}

/// Prints figures with their goals, and remembers a miss for the exit status.
class Scoreboard {
public:
    void report(const std::string& figure, const std::string& goal, bool isMet) {
        std::cout << figure << "; goal " << goal << (isMet ? "" : "  MISSED") << std::endl;
        hasMiss_ = hasMiss_ || !isMet;
    }
    void reportTime(const std::string& what, Seconds time, Seconds goal) {
        report(what + ": " + formatDuration(time), formatDuration(goal), time <= goal);
    }

    /// The whole of a benchmark's main.
    static int run(const std::function<void(Scoreboard&)>& benchmark) {
        try {
            Scoreboard board;
            benchmark(board);
            return board.hasMiss_ ? 1 : 0;
        } catch (const std::exception& error) {
            std::cerr << error.what() << "\n";
            return 2;
        }
    }

private:
    bool hasMiss_ = false;
};

} // namespace stallscope::test
