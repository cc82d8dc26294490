#include "tests/support/checks.h"

#include "core/base/text.h"
#include "core/formats/chrome_trace.h"
#include "core/formats/scenario_schema.h"
#include "core/imports/calibration.h"
#include "core/imports/gzip.h"
#include "core/imports/opened_file.h"
#include "core/scenario/text_file.h"
#include "tests/support/measurements.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

BenchmarkLog logIn(const std::string& text) {
    return *openBytes(text, "test.log").log;
}

MeasuredTimings timingsIn(const std::string& text) {
    return *openBytes(text, "times.csv").timings;
}

std::vector<float> computeOf(const MeasuredTimings& measured) {
    std::vector<float> times;
    for (std::size_t step = 0; step < measured.timings->steps.size(); ++step) {
        std::ranges::copy(measured.timings->compute.inStep(step), std::back_inserter(times));
    }
    return times;
}

/// qCompress gives a length and a zlib stream, whose deflated data gzip wraps with a CRC-32 and the size.
std::string gzipped(const std::string& text) {
    const QByteArray zlib = qCompress(QByteArray::fromStdString(text));
    std::uint32_t crc = ~0U;
    for (const char letter : text) {
        crc ^= static_cast<unsigned char>(letter);
        for (int bit = 0; bit < 8; ++bit) {
            crc = (crc >> 1U) ^ ((crc & 1U) * 0xedb88320U);
        }
    }
    std::string bytes =
        std::string("\x1f\x8b\x08\0\0\0\0\0\0\x03", 10) + zlib.mid(6, zlib.size() - 10).toStdString();
    for (const std::uint32_t word : {~crc, static_cast<std::uint32_t>(text.size())}) {
        for (unsigned shift = 0; shift < 32; shift += 8) {
            bytes += static_cast<char>(word >> shift);
        }
    }
    return bytes;
}

} // namespace

class MeasurementsTest : public QObject {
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
        VERIFY_CONTAINS(refusalOf([&] { runningTable({}, rooted); }), "name it");
    }

    static void calibrationFindsTheLatencyAndRateThatMadeTheLog() {
        const OpenedFile file = openBytes(ringLog(4, 300, 20), "ring.log");
        QCOMPARE(file.scenario.fabric.gpusPerNode, 1);
        const Scenario bare =
            with(file.scenario,
                 {"transport.header_bytes=0; fabric.link_latency_us=0; fabric.switch_latency_us=0"});
        const Calibration found = calibrate(bare, file.log->tables[0]);
        VERIFY_NEAR(found.rate.gbps, 300, 0.01);
        VERIFY_NEAR(found.latency.count(), 20, 0.03);
        VERIFY_NEAR(found.efficiency, 0.75, 0.01);
        QCOMPARE(found.heldOut.size(), 5U);
        QVERIFY(found.worstError < 0.02 && found.warnings.empty());
    }

    static void heldOutSizesPlayNoPartInTheFit() {
        const OpenedFile file = openBytes(ringLog(4, 300, 20), "ring.log");
        BenchmarkTable spoilt = file.log->tables[0];
        spoilt.rows[spoilt.rows.size() - 2].time *= 2;
        const Calibration found = calibrate(file.scenario, spoilt);
        QVERIFY(found.scenario == calibrate(file.scenario, file.log->tables[0]).scenario);
        VERIFY_NEAR(found.worstError, 0.5, 0.02);
        VERIFY_CONTAINS(join(found.warnings, " "), "within 10%");
    }

    static void aSlowLogIsFlaggedAndTwoNodesGetATree() {
        const OpenedFile file = openBytes(ringLog(2, 40, 5), "slow.log");
        const Calibration found = calibrate(file.scenario, file.log->tables[0]);
        QCOMPARE(found.scenario.jobs[0].collectives[0].algorithm, Algorithm::Tree);
        VERIFY_CONTAINS(join(found.warnings, " "), "only 10% of the");
        VERIFY_CONTAINS(join(found.warnings, " "), "a tree was fitted");
    }

    static void tablesOfEveryShapeGiveTheSameTimes() {
        const std::vector<float> expected{1.5F, 2.25F, 1.25F, 3};
        for (const char* text :
             {"step,rank,compute_s\n7,2,1.5\n7,10,2.25\n8,2,1.25\n8,10,3\n",
              "My run\n\nRank;Iteration;Forward (ms);Backward (ms);Total "
              "(ms);loss;wait_ms\n10;8;1000;2000;9;0,1;5\n;;;\n"
              "2;7;500,0;1000;9;0,1;5\n10;7;250;2000;9;0,1;5\n2;8;250;1000;9;0,1;5\n",
              "step,phase,gpu "
              "id,duration_us\n7,forward,2,1500000\n7,all_reduce,2,9\n7,forward,10,2."
              "25e6\n8,forward,2,1250000\n8,forward,10,3000000\n",
              "\"Step\"\t\"rank 2\"\trank10\n7\t1.5\t2.25\n8\t1.25\t3\n9\t1\t\n",
              "worker,step7,step8\n2,\"1,5\",1250 ms\n10,2.25,3",
              "step,rank,a_s,b_s\n7,2,1.5,\n7,10,2,0.25\n8,2,1.25,\n8,10,2,1\n9,2,1,\n9,10,2,NaN\n"}) {
            const MeasuredTimings measured = timingsIn(text);
            QVERIFY2(computeOf(measured) == expected, text);
            QCOMPARE(measured.names, (std::vector<std::string>{"rank2", "rank10"}));
            QCOMPARE(measured.timings->steps[0].number, 7);
        }
    }

    static void aSlowRankIsAFixedCulpritAndNoiseIsNot() {
        const OpenedFile file = openBytes(gzipped(timingTable(1.5)), "times.csv.gz");
        const Diagnosis& diagnosis = file.timings->diagnosis;
        QCOMPARE(diagnosis.verdict, Verdict::Fixed);
        QCOMPARE(diagnosis.suspects.at(0).element, "rank5");
        VERIFY_CONTAINS(diagnosis.summary, "rank5 (dp 1, pp 1) computes");
        QCOMPARE(file.scenario.faults.at(0).at, "gpu5");
        VERIFY_NEAR(file.scenario.faults[0].factor, 1.5, 0.04);
        VERIFY_NEAR(file.scenario.jobs[0].computeJitter, 0.05, 0.15);
        const Diagnosis noise = timingsIn(timingTable(1)).diagnosis;
        QVERIFY(noise.verdict == Verdict::Shifting && noise.suspects.empty());
    }

    static void aTraceCountsNestedSlicesOnceAndThreadsAsRanks() {
        const MeasuredTimings measured = timingsIn(pipelineTrace);
        QCOMPARE(computeOf(measured), (std::vector<float>{2, 3}));
        QCOMPARE(measured.timings->send.inStep(0)[0], 0.5F);
        const MeasuredTimings torch = timingsIn(pyTorchTrace);
        QCOMPARE(computeOf(torch), std::vector<float>{1});
        QCOMPARE(torch.timings->steps[0].number, 4);
    }

    static void ourOwnTraceReadsBack() {
        const Scenario scenario = defaultsWith({"fabric.gpus=16; faults.0.at=gpu11; faults.0.factor=2"});
        std::string text;
        writeChromeTrace(*traceStep(scenario, 0, {}), scenario, 0,
                         [&](std::string_view piece) { text += piece; });
        const MeasuredTimings measured = timingsIn(text);
        QCOMPARE(measured.timings->ranks(), 16U);
        QCOMPARE(measured.diagnosis.suspects.at(0).element, "rank11");
    }

    static void badInputIsRefusedByItsCause() {
        const std::string heading = "# size count type redop root time algbw busbw #wrong\n";
        const std::string zipped = gzipped(timingTable(1));
        const std::vector<std::pair<std::string, std::string>> mistakes{
            {heading + "host:1:1 [0] NCCL WARN Cuda failure\n", "no row of results"},
            {heading + "1000000 250000 float sum -1 0.01 100.00 175.00 0\n# Avg bus bandwidth", "line 2"},
            {ringLog(4, 300, 20) + ringLog(2, 300, 20), "different numbers of ranks"},
            {"step,rank,time_s\n1,0,fast\n", R"(line 2: "time_s": "fast" is not a number)"},
            {"step,rank,time_s\n1,0,1,5\n", "more cells than the header"},
            {"step,rank,time_s\n1,0,\"1,500\"\n", "may be grouped"},
            {"step,rank,time_s\n1,0,1\n1,0,2\n", "line 3: an earlier row"},
            {"step,rank,time_s\n1,0,1\n2,1,2\n", "no step has a time for every rank"},
            {"step,rank,time_s\n", "holds no times"},
            {R"([{"ph":"X","name":"a","ts":1}])", "lacks a ts or dur"},
            {R"({"traceEvents":[{"ph":"M"}, )", "not a valid trace"},
            {R"({"traceEvents":)" + std::string(99, '['), "nesting"},
            {zipped.substr(0, zipped.size() / 2), "cut short"},
            {zipped.substr(0, zipped.size() - 8) + "12345678", "damaged"}};
        for (const auto& mistake : mistakes) {
            VERIFY_CONTAINS(refusalOf([&] { openBytes(mistake.first, "file"); }), mistake.second);
        }
        VERIFY_CONTAINS(refusalOf([&] { gunzip(zipped, 1024); }), "unzipped size is over the limit of 1 KiB");
        QCOMPARE(gunzip(gzipped("ab") + gzipped("cd"), 4), "abcd");
    }

    static void theSchemaInTheDocsIsCurrent() {
        QVERIFY2(readTextFile(STALLSCOPE_SOURCE_DIR "/docs/scenario.schema.json", "schema") ==
                     scenarioSchema(),
                 "run: stallscope-cli schema > docs/scenario.schema.json");
        QCOMPARE(openBytes(R"({"$schema": "scenario.schema.json", "runs": 3})", "file").scenario.runs, 3);
    }
};

} // namespace stallscope::test

QTEST_GUILESS_MAIN(stallscope::test::MeasurementsTest)
#include "measurements_test.moc"
