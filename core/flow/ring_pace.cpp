#include "core/flow/ring_pace.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace stallscope {
namespace {

/// Hops about equally much faster than the slowest one.
struct Class {
    double variance = 0;
    double weightedSlack = 0;
};

} // namespace

double ringPace(const RingView& ring, std::span<const DelayMoments> delaysByNode) {
    const auto service = [&](std::uint32_t node) {
        return ring.timings[node].send + delaysByNode[node].mean;
    };
    const double hops = ring.hops();
    double slowest = 0;
    double lap = (hops - ring.nodes()) * (static_cast<double>(ring.scaleUp.send) + ring.scaleUp.latency);
    for (std::uint32_t node = 0; node < ring.nodes(); ++node) {
        slowest = std::max(slowest, service(node));
        lap += service(node) + ring.timings[node].latency;
    }
    std::array<Class, 64> classes{};
    for (std::uint32_t node = 0; node < ring.nodes(); ++node) {
        const double slack = slowest - service(node);
        Class& own = classes.at(static_cast<std::size_t>(std::sqrt(slack / slowest) * (classes.size() - 1)));
        own.variance += delaysByNode[node].variance;
        own.weightedSlack += delaysByNode[node].variance * slack;
    }

    // The pace is the slowest hop's plus a margin, found by bisection.
    double totalVariance = 0;
    for (const Class& own : classes) {
        totalVariance += own.variance;
    }
    double low = 0;
    double high = std::max(0.0, lap / hops - slowest) + std::sqrt(totalVariance / hops);
    for (int round = 0; round < 40 && high > 0; ++round) {
        const double margin = (low + high) / 2;
        double stays = lap;
        for (const Class& own : classes) {
            stays += own.variance > 0 ? own.variance / (margin + own.weightedSlack / own.variance) : 0;
        }
        (stays > hops * (slowest + margin) ? low : high) = margin;
    }
    return slowest + high;
}

} // namespace stallscope
