#include "tests/support/checks.h"

#include "tests/support/scenarios.h"

#include <set>

namespace stallscope::test {
namespace {

std::vector<std::vector<GpuId>> placed(const Overrides& overrides, int run = 0) {
    return Experiment(defaultsWith(overrides)).allocation.draw(RandomKey(run));
}

} // namespace

class PlacementTest : public QObject {
    Q_OBJECT

private slots:
    static void packedJobsFollowEachOther() {
        const auto jobs = placed({"jobs.0.gpus=16", "jobs.1.gpus=8"});
        QCOMPARE(jobs[0].back(), 15U);
        QCOMPARE(jobs[1].front(), 16U);
    }

    static void stridedNodesChangeLeafEveryTime() {
        const std::vector<GpuId> gpus = placed({"jobs.0.placement=strided"})[0];
        for (std::size_t node = 0; node < 32; ++node) {
            QCOMPARE(gpus[8 * node] / 32, node % 8);
        }
    }

    static void randomPlacementMovesWholeFreeNodes() {
        const Overrides jobs{"jobs.0.gpus=64", "jobs.1.gpus=64", "jobs.1.placement=random"};
        QVERIFY(placed(jobs, 0)[1] != placed(jobs, 1)[1]);
        const std::vector<GpuId> gpus = placed(jobs)[1];
        QCOMPARE(std::set(gpus.begin(), gpus.end()).size(), 64U);
        for (Rank rank = 0; rank < 64; ++rank) {
            QVERIFY(gpus[rank] >= 64);
            QCOMPARE(gpus[rank], gpus[rank - rank % 8] + rank % 8);
        }
    }

    static void eachRingKeepsToItsRail() {
        const Experiment experiment(textbookWith({}));
        const Phase& phase = experiment.jobs[0].plan.phases.at(0);
        QCOMPARE(phase.channels.size(), 8U);
        for (Rank rail = 0; rail < 8; ++rail) {
            const Channel& ring = phase.channels[rail];
            QCOMPARE(ring.messages, 2U * 255);
            QCOMPARE(ring.message.count, gibibytes(1).count / 256 / 8);
            for (const Connection& hop : std::span(phase.connections).subspan(ring.first, ring.count)) {
                QCOMPARE(hop.exit % 8, rail);
                QCOMPARE(hop.entry % 8, rail);
            }
        }
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::PlacementTest)
#include "placement_test.moc"
