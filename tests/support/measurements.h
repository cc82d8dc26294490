#pragma once

#include "core/base/random.h"

#include <cmath>
#include <iomanip>
#include <sstream>

namespace stallscope::test {

/// An nccl-tests log of a ring all-reduce with one GPU a node, from 1 MiB to 1 GiB. Each of its 2(n − 1)
/// phases takes the latency, and the time of a share of 1/n at the rate.
inline std::string ringLog(int ranks, double gbps, double latencyMicroseconds) {
    std::ostringstream log;
    log << std::fixed << std::setprecision(2) << "# Collective test starting: all_reduce_perf\n";
    for (int rank = 0; rank < ranks; ++rank) {
        log << "#  Rank " << rank << " Group 0 Pid 9 on n" << rank << " device 0 [0x1b] NVIDIA H100\n";
    }
    log << "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
    for (long size = 1L << 20U; size <= 1L << 30U; size *= 2) {
        const auto bytes = static_cast<double>(size);
        const double time = 2 * (ranks - 1) * (latencyMicroseconds + 8 * bytes / ranks / gbps / 1e3);
        log << size << ' ' << size / 4 << " float sum -1";
        for (int place = 0; place < 2; ++place) {
            log << ' ' << time << ' ' << bytes / time / 1e3 << ' '
                << bytes / time / 1e3 * 2 * (ranks - 1) / ranks << " 0";
        }
        log << '\n';
    }
    return log.str() + "# Avg bus bandwidth : 1\n";
}

/// 4 × 4 ranks that take 100 ms with a jitter of 0.05 for 40 steps. The sixth takes `factor` times as long.
inline std::string timingTable(double factor) {
    std::ostringstream table;
    table << "step,dp,pp,compute_ms\n";
    RandomStream random(RandomKey(1));
    for (int cell = 0; cell < 16 * 40; ++cell) {
        table << cell / 16 << ',' << cell % 16 / 4 << ',' << cell % 4 << ','
              << 100 * std::exp(0.05 * random.normal()) * (cell % 16 == 5 ? factor : 1) << '\n';
    }
    return table.str();
}

} // namespace stallscope::test
