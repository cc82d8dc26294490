#include "core/flow/kernels/ring_pace.h"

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

/// How far the longest path goes from one loss to the next. It can reach about a loss's length over the
/// standard deviation of the average hop's delay, in hops, and on average goes half that far.
double nodesBetweenLosses(const RingView& ring, std::span<const DelayMoments> delaysByNode) {
    DelayMoments total;
    for (const DelayMoments& delay : delaysByNode) {
        total.mean += delay.mean;
        total.variance += delay.variance;
    }
    const double hops = total.mean > 0 ? std::sqrt(total.variance * ring.hops()) / total.mean : 0;
    return std::max(1.0, hops / 2 * ring.nodes() / ring.hops());
}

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
    const double reach = nodesBetweenLosses(ring, delaysByNode);
    for (std::uint32_t first = 0, part = 1; first < ring.nodes(); ++part) {
        const auto end = static_cast<std::uint32_t>(std::min<double>(ring.nodes(), std::round(part * reach)));
        double slack = slowest;
        double variance = 0;
        for (; first < end; ++first) {
            slack = std::min(slack, slowest - service(first));
            variance += delaysByNode[first].variance;
        }
        Class& own = classes.at(static_cast<std::size_t>(std::sqrt(slack / slowest) * (classes.size() - 1)));
        own.variance += variance;
        own.weightedSlack += variance * slack;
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
