#include "tests/support/properties.h"

#include "core/flow/fluid_network.h"
#include "core/flow/max_min.h"

namespace stallscope::test {
namespace {

std::vector<Share> anyPath(int channels) {
    std::vector<Share> path;
    for (int hop = anyOf(1, 3); hop > 0; --hop) {
        path.push_back(
            {static_cast<ChannelId>(anyOf(0, channels - 1)), 1.0F / static_cast<float>(anyOf(1, 2))});
    }
    return path;
}

/// Max-min fairness: at its own limit, or on a full channel that no flow of its class gets more of.
bool isHeldBack(std::size_t index, const std::vector<Demand>& demands, std::span<const double> rates,
                const std::vector<double>& capacities) {
    const Demand& own = demands[index];
    return rates[index] >= own.maxRate * (1 - 1e-6) ||
           std::ranges::any_of(own.shares, [&](const Share& place) {
               double used = 0;
               bool leads = true;
               for (std::size_t other = 0; other < demands.size(); ++other) {
                   for (const Share& share : demands[other].shares) {
                       if (share.channel == place.channel && demands[other].priority >= own.priority) {
                           used += rates[other] * share.fraction;
                           leads = leads &&
                                   (demands[other].priority > own.priority ||
                                    rates[other] / demands[other].weight <= rates[index] / own.weight + 1e-6);
                       }
                   }
               }
               return leads && used >= capacities[place.channel] * (1 - 1e-6);
           });
}

std::vector<double> durationsOf(const Traffic& traffic, const std::vector<double>& capacities,
                                std::size_t exactFlows) {
    std::vector<double> durations(traffic.flows.size());
    FluidNetwork fluid({}, exactFlows);
    fluid.reset(capacities);
    fluid.start(traffic, {.durations = durations});
    fluid.advance();
    return durations;
}

} // namespace

class MaxMinTest : public QObject {
    Q_OBJECT

private slots:
    static void ratesAreFeasibleAndFair() {
        QVERIFY(holds([] {
            std::vector<double> capacities(anyOf(1, 8));
            std::ranges::generate(capacities, [] { return anyOf(1, 20); });
            std::vector<std::vector<Share>> paths(anyOf(1, 20));
            std::vector<Demand> demands;
            for (std::vector<Share>& path : paths) {
                path = anyPath(static_cast<int>(capacities.size()));
                demands.push_back({path, 1.0 * anyOf(1, 3), anyOf({1e9, 1e9, 2.0}), anyOf(0, 1)});
            }
            MaxMinSolver solver;
            const std::span<const double> rates = solver.solve(capacities, demands);
            std::vector<double> free = capacities;
            for (std::size_t index = 0; index < demands.size(); ++index) {
                RC_ASSERT(isHeldBack(index, demands, rates, capacities));
                for (const Share& share : demands[index].shares) {
                    free[share.channel] -= rates[index] * share.fraction;
                }
            }
            RC_ASSERT(std::ranges::min(free) > -1e-6);
        }));
    }

    static void aFinishedFlowHandsItsShareOn() {
        // Both get 5 of 10 until the short one ends at 2; the long one has 20 left, at 10.
        const Traffic traffic{{{0}}, {{0, 1, 10}, {0, 1, 30}}};
        const std::vector<double> durations = durationsOf(traffic, {10}, 64);
        VERIFY_NEAR(durations[0], 2, 1e-9);
        VERIFY_NEAR(durations[1], 4, 1e-9);
    }

    static void skippedSolvesChangeNoDuration() {
        QVERIFY(holds([] {
            const std::vector<double> capacities(6, 10);
            Traffic traffic;
            std::vector<double> left;
            for (int flow = anyOf(1, 12); flow > 0; --flow) {
                const std::vector<Share> path = anyPath(6);
                left.push_back(anyOf({50, 50, 80}));
                traffic.flows.push_back({static_cast<std::uint32_t>(traffic.shares.size()),
                                         static_cast<std::uint32_t>(path.size()), left.back()});
                traffic.shares.insert(traffic.shares.end(), path.begin(), path.end());
            }
            const std::vector<double> durations = durationsOf(traffic, capacities, 64);

            // Solving anew at every end, each flow has sent its bytes by the time given for it.
            std::vector<double> ends = durations;
            std::ranges::sort(ends);
            double now = 0;
            for (const double end : ends) {
                std::vector<Demand> demands;
                for (std::size_t flow = 0; flow < left.size(); ++flow) {
                    demands.push_back(
                        {traffic.sharesOf(traffic.flows[flow]), 1, durations[flow] >= end ? 1e9 : 0});
                }
                MaxMinSolver solver;
                std::ranges::transform(left, solver.solve(capacities, demands), left.begin(),
                                       [&](double bytes, double rate) { return bytes - rate * (end - now); });
                now = end;
            }
            RC_ASSERT(std::ranges::max(left) < 1e-4 && std::ranges::min(left) > -1e-4);
        }));
    }

    static void batchingEventsBarelyMovesTheLastFlow() {
        QVERIFY(holds([] {
            const std::vector<double> capacities(40, 10);
            Traffic traffic;
            for (int flow = 0; flow < 100; ++flow) {
                const std::vector<Share> path = anyPath(40);
                traffic.flows.push_back({static_cast<std::uint32_t>(traffic.shares.size()),
                                         static_cast<std::uint32_t>(path.size()), 1.0 * anyOf(50, 100)});
                traffic.shares.insert(traffic.shares.end(), path.begin(), path.end());
            }
            RC_ASSERT(isNear(std::ranges::max(durationsOf(traffic, capacities, 0)),
                             std::ranges::max(durationsOf(traffic, capacities, 1000)), 0.04));
        }));
    }
};

} // namespace stallscope::test

QTEST_APPLESS_MAIN(stallscope::test::MaxMinTest)
#include "max_min_test.moc"
