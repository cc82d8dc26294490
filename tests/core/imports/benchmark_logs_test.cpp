#include "core/imports/benchmark/benchmark_scenario.h"
#include "tests/support/checks.h"

#include "core/base/text.h"
#include "core/imports/benchmark/benchmark_health.h"
#include "core/imports/benchmark/calibration.h"
#include "core/imports/opened_file.h"
#include "tests/support/measurements.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

BenchmarkLog logIn(const std::string& text) {
    return *readBytes(text, "test.log").log;
}

} // namespace

class BenchmarkLogsTest : public QObject {
    Q_OBJECT

private slots:
    static void rowsAreFoundAmidTagsAndMessages() {
        const BenchmarkLog log =
            logIn("[1,0]<stdout>:#  size  count  type  redop  time  algbw  busbw  error  time  algbw  busbw  "
                  "error\r\n"
                  "[1,0]<stdout>:  0  0  float  sum  11.5  0.00  0.00  0e+00  11.4  0.00  0.00  0e+00\r\n"
                  "[1,0]<stdout>:  1000000  250000  float  sum [1,3]<stdout>:n1:7:7 [3] NCCL INFO comm 0x1 "
                  "rank 3 nranks 4 cudaDev 3\r\n"
                  "[1,0]<stdout>:  100.0[1,0]<stdout>:  10.00  15.00  2e-07  99.0  10.10  15.15  2e-07\r\n"
                  " 0: 20000000000  5000000000  float  sum  1.0e+07  1.92  2.88  2e-07  1.0e+07  1.92  2.88  "
                  "2e-07\r\n"
                  " 0: counter_of_something  16  55  21.5\r\n"
                  " 0: 40000000000  10000000000  float  su");
        QCOMPARE(log.ranks, 4);
        QCOMPARE(log.tables.size(), 1U);
        const BenchmarkTable& table = log.tables[0];
        QVERIFY(table.collective == "all_reduce" && table.isInferred);
        QCOMPARE(table.rows.size(), 3U);
        QCOMPARE(table.rows[1].time.count(), 100);
        QCOMPARE(table.largest().busBandwidth, 2.88);
    }

    static void collectivesAreInferredOrLeftOpen() {
        const auto tableOf = [](const std::string& row) {
            return logIn("# size count type redop root time algbw busbw #wrong time algbw busbw "
                         "#wrong\n1000000 250000 float " +
                         row);
        };
        QCOMPARE(tableOf("sum -1 10.0 100.00 175.00 0 10.0 100.00 175.00 0").ranks, 8);
        QCOMPARE(tableOf("sum -1 10.0 100.00 87.50 0 10.0 100.00 87.50 0").tables[0].collective,
                 "reduce_scatter");
        QCOMPARE(tableOf("none -1 10.0 100.00 87.50 0 10.0 100.00 87.50 0").tables[0].collective,
                 "all_gather");
        QCOMPARE(tableOf("none -1 10.0 100.00 87.50 0 10.0 100.00 87.50 N/A").tables[0].collective,
                 "alltoall");
        QCOMPARE(tableOf("none -1 10.0 100.00 87.50 N/A 10.0 100.00 87.50 N/A").tables[0].collective, "");
        const BenchmarkTable rooted = tableOf("none 3 10.0 100.00 100.00 0 10.0 100.00 100.00 0").tables[0];
        QCOMPARE(rooted.rows[0].time.count(), 10);
        VERIFY_CONTAINS(refusalOf([&] { runningTable({}, rooted); }), "specify it");
    }

    /// The columns are those of src/util.cu in nccl-tests.
    static void optionalColumnsAndRepeatedSizesAreRead() {
        const std::string start = "# size count type redop root ";
        const std::string row = "\n1000000 250000 float none -1 ";
        const std::string statistics = "time algbw busbw #wrong i_min i_max i_p99 i_cv% ";
        const std::string figures = "10.0 100.00 87.50 ";
        QCOMPARE(logIn(start + statistics + statistics + "timestamp" + row + figures + "0 9 11 11 2 " +
                       figures + "N/A 9 11 11 2 2026-01-05 10:00:00")
                     .tables[0]
                     .collective,
                 "alltoall");
        QCOMPARE(logIn(start + "cputime algbw busbw #wrong" + row + "2.50 100.00 87.50 0")
                     .tables[0]
                     .rows[0]
                     .time.count(),
                 10);
        const std::string sizes = row + figures + "0\n2000000 500000 float none -1 20.0 100.00 87.50 0";
        const BenchmarkLog types = logIn("./all_gather_perf -d all\n" + start + "time algbw busbw #wrong" +
                                         sizes + sizes + "\n# Out of bounds values : 3 FAILED");
        QCOMPARE(types.tables.size(), 2U);
        QCOMPARE(types.tables[1].collective, "all_gather");
        VERIFY_CONTAINS(join(healthWarnings(types, types.tables[1], {}, {}), " "), "wrong data");
    }

    static void timestampsAndTheRootAreNoFigures() {
        const BenchmarkLog log = logIn("[2026-03-04 10:11:12] a:7:8 [0] NCCL INFO comm 0x1 rank 0 nranks 4\n"
                                       "10:11:12.5 b:7:8 [0] NCCL INFO comm 0x1 rank 2 nranks 4\n"
                                       "2026-03-04T10:11:13Z 8192 2048 float none 1[2026-03-04 10:11:13] "
                                       "b:7:8 [2] net.cc:10 NCCL WARN odd\n"
                                       " 16.33 0.50 0.50 0\n16384 4096 float none 1 16.35 1.00 1.00 0\n");
        QVERIFY(log.ranks == 4 && log.nodes == 2);
        QCOMPARE(log.tables.at(0).rows.at(0).time.count(), 16.33);
        QCOMPARE(log.tables[0].rows.at(1).time.count(), 16.35);
        QCOMPARE(log.complaint, "NCCL WARN odd");
    }

    /// The keys are those of src/util.cu in nccl-tests.
    static void jsonGivesWhatTheTextDoes() {
        const std::string start =
            R"({"version": 1, "args": ["./alltoall_perf", "-g", "2"], "config": {"ngpus": 2,
            "devices": [{"rank": 0, "group": 0, "hostname": "a", "device_info": "NVIDIA B200\n"},
                        {"rank": 2, "group": 0, "hostname": "b", "device_info": "NVIDIA B200"}]}, "results": [)";
        const BenchmarkLog log =
            logIn(start + R"({"size": 1000000, "count": 62500, "type": "float", "redop": "none",
            "out_of_place": null, "in_place": {"time": 10, "alg_bw": 100, "bus_bw": 75, "nwrong": 3}}, {"size": 2000000}]})");
        QVERIFY(log.ranks == 4 && log.nodes == 2 && log.gpu == "NVIDIA B200");
        QCOMPARE(log.tables.at(0).collective, "alltoall");
        QVERIFY(log.tables[0].rows.size() == 1 && log.tables[0].hasWrongResults);
        QCOMPARE(log.tables[0].largest().busBandwidth, 75);
        VERIFY_CONTAINS(
            refusalOf([&] { logIn(start + R"({"size": 8, "in_place": {"alg_bw": "nan", "bus_bw": 1}}]})"); }),
            R"(result 1: alg_bw: "nan" is not a number)");
    }

    static void rankLinesOfSplitGroupsAndOfRcclAreCounted() {
        const auto logWith = [](const std::function<std::string(int)>& between) {
            std::string text = "rccl-tests: Version develop:0\n";
            for (int rank = 0; rank < 12; ++rank) {
                text += "# Rank " + std::to_string(rank) + between(rank) + " Pid 7 on n" +
                        std::to_string(rank / 4) + " device 0 [0000:05:00.0] AMD Instinct MI300X\n";
            }
            return logIn(
                text +
                "# size count type redop root time algbw busbw #wrong\n8 2 float sum -1 30 0.00 0.00 0");
        };
        const BenchmarkLog whole = logWith([](int /*rank*/) { return ""; });
        QVERIFY(whole.ranks == 12 && whole.nodes == 3 && whole.gpu == "AMD Instinct MI300X");
        const BenchmarkLog rails = logWith([](int rank) { return " Group " + std::to_string(rank % 4); });
        QVERIFY(rails.ranks == 3 && rails.nodes == 3 && rails.groups == 4);
    }

    static void calibrationFindsTheLatencyAndRateThatMadeTheLog() {
        const OpenedFile file = openBytes(ringLog(4, 300, 20), "ring.log");
        QCOMPARE(file.scenario.fabric.gpusPerNode, 1);
        const Scenario bare =
            with(withPreset(file.scenario, findPreset("textbook")),
                 {"transport.header_bytes=0; fabric.link_latency_us=0; fabric.switch_latency_us=0"});
        const Calibration found = calibrate(bare, *file.log, file.log->tables[0]);
        VERIFY_NEAR(found.rate.gbps, 300, 0.01);
        VERIFY_NEAR(found.latency.count(), 20, 0.03);
        VERIFY_NEAR(found.efficiency, 0.75, 0.01);
        QCOMPARE(found.heldOut.size(), 5U);
        QVERIFY(found.worstError < 0.02 && found.warnings.empty());
    }

    static void aCalibrationReportsItsProgress() {
        const OpenedFile file = openBytes(ringLog(2, 300, 20), "ring.log");
        std::vector<double> shares;
        calibrate(file.scenario, *file.log, file.log->tables[0], {},
                  [&](double share) { shares.push_back(share); });
        QVERIFY(shares.size() >= 10 && std::ranges::is_sorted(shares) && shares.front() < 0.1);
        VERIFY_NEAR(shares.back(), 1, 1e-9);
    }

    static void heldOutSizesPlayNoPartInTheFit() {
        const OpenedFile file = openBytes(ringLog(4, 300, 20), "ring.log");
        BenchmarkTable corrupted = file.log->tables[0];
        corrupted.rows[corrupted.rows.size() - 2].time *= 2;
        const Calibration found = calibrate(file.scenario, *file.log, corrupted);
        QVERIFY(found.scenario == calibrate(file.scenario, *file.log, file.log->tables[0]).scenario);
        VERIFY_NEAR(found.worstError, 0.5, 0.02);
        VERIFY_CONTAINS(join(found.warnings, " "), "within 10%");
    }

    static void aSlowLogIsFlaggedAndTwoNodesGiveTheirRate() {
        const OpenedFile file = openBytes(ringLog(2, 40, 5), "slow.log");
        const Calibration found = calibrate(file.scenario, *file.log, file.log->tables[0]);
        VERIFY_CONTAINS(join(found.warnings, " "), "% of the");
        // The log's rate is of the payload. The links' is higher by the headers, and by the 3% that NCCL
        // leaves unused.
        VERIFY_NEAR(found.rate.gbps, 40 * 1.02 / 0.97, 0.02);
    }

    static void theGpusNameGivesItsType() {
        for (const auto& [name, type] :
             std::map<std::string, GpuType>{{"NVIDIA GH200 120GB", GpuType::Gh200},
                                            {"NVIDIA H200", GpuType::H200},
                                            {"NVIDIA GB200", GpuType::Gb200},
                                            {"AMD Instinct MI300X", GpuType::Mi300x}}) {
            BenchmarkLog log = logIn(ringLog(2, 40, 5));
            log.gpu = name;
            QCOMPARE(benchmarkScenario(log).fabric.gpuType, type);
        }
    }

    static void badInputIsRefusedByItsCause() {
        const std::string heading = "# size count type redop root time algbw busbw #wrong\n";
        const std::vector<std::pair<std::string, std::string>> mistakes{
            {heading + "host:1:1 [0] NCCL WARN Cuda failure\n", "no row of results"},
            {heading + "1000000 250000 float sum -1 0.01 100.00 175.00 0\n# Avg bus bandwidth", "line 2"},
            {ringLog(4, 300, 20) + ringLog(2, 300, 20), "different numbers of ranks"}};
        for (const auto& mistake : mistakes) {
            VERIFY_CONTAINS(refusalOf([&] { logIn(mistake.first); }), mistake.second);
        }
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::BenchmarkLogsTest)
#include "benchmark_logs_test.moc"
