#include "tests/support/any_path.h"

#include "core/flow/fluid/max_min.h"

namespace stallscope::test {
namespace {

/// Max-min fairness: at its own limit, or on a full port that no flow of its class gets more of.
bool isHeldBack(std::size_t index, const std::vector<Demand>& demands, std::span<const double> rates,
                const std::vector<double>& capacities) {
    const Demand& own = demands[index];
    return rates[index] >= own.maxRate * (1 - 1e-6) ||
           std::ranges::any_of(own.shares, [&](const Share& place) {
               double used = 0;
               bool leads = true;
               for (std::size_t other = 0; other < demands.size(); ++other) {
                   for (const Share& share : demands[other].shares) {
                       if (share.port == place.port && demands[other].priority >= own.priority) {
                           used += rates[other] * share.fraction;
                           leads = leads &&
                                   (demands[other].priority > own.priority ||
                                    rates[other] / demands[other].weight <= rates[index] / own.weight + 1e-6);
                       }
                   }
               }
               return leads && used >= capacities[place.port] * (1 - 1e-6);
           });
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
                    free[share.port] -= rates[index] * share.fraction;
                }
            }
            RC_ASSERT(std::ranges::min(free) > -1e-6);
        }));
    }

    static void aSolverThatIsUsedAgainForgetsAll() {
        MaxMinSolver used;
        QVERIFY(holds([&] {
            const std::vector<double> capacities(6, anyOf(1, 20));
            const std::array paths{anyPath(6), anyPath(6), anyPath(6)};
            const std::vector<Demand> demands{{paths[0]}, {paths[1], 2}, {paths[2], 1, 1e9, anyOf(0, 1)}};
            MaxMinSolver fresh;
            RC_ASSERT(std::ranges::equal(used.solve(capacities, demands), fresh.solve(capacities, demands)));
        }));
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::MaxMinTest)
#include "max_min_test.moc"
