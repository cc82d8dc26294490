#include "tests/support/checks.h"

#include "core/scenario/fec_histogram.h"
#include "core/transport/fec.h"
#include "tests/support/scenarios.h"

#include <random>

namespace stallscope::test {
namespace {

/// Sends symbols through a channel with two states, deals them in turn to the codewords, and counts those
/// with over 15 bad ones.
double failuresOnWire(double symbolError, double runsOn, int interleave) {
    constexpr int codewords = 20000;
    std::mt19937_64 random(1);
    const auto happens = [&](double chance) { return static_cast<double>(random()) < chance * 0x1p64; };
    const double begins = symbolError * (1 - runsOn) / (1 - symbolError);
    bool isBad = false;
    double failed = 0;
    for (int block = 0; block < codewords / interleave; ++block) {
        std::vector<int> bad(interleave);
        for (int symbol = 0; symbol < 544 * interleave; ++symbol) {
            isBad = happens(isBad ? runsOn : begins);
            bad[symbol % interleave] += isBad ? 1 : 0;
        }
        failed += static_cast<double>(std::ranges::count_if(bad, [](int count) { return count > 15; }));
    }
    return failed / codewords;
}

double failureOf(std::string_view histogram) {
    return FecHistogram(histogram).codewordFailure().value;
}

} // namespace

class FecTest : public QObject {
    Q_OBJECT

private slots:
    static void burstsFailAsManyCodewordsAsOnASimulatedWire() {
        constexpr double bitErrors = 1.7e-3;
        for (const int interleave : {1, 4}) {
            VERIFY_NEAR((Fec{interleave, {0.6}}).codewordFailure({bitErrors}).value,
                        failuresOnWire(1 - std::pow(1 - bitErrors, 10), 0.6, interleave), 0.1);
        }
    }

    static void interleavingChangesNothingWithoutBursts() {
        QCOMPARE(Fec{4}.codewordFailure({2.4e-4}).value, Fec{1}.codewordFailure({2.4e-4}).value);
    }

    static void aHistogramIsExtrapolatedAlongItsLine() {
        // Each bin has a tenth of the one before, so bins 16 to 20 have 1.1111e-16 of bin 0, which has 90% of
        // all.
        VERIFY_NEAR(failureOf("1e12 1e11 1e10 1e9 1e8"), 0.9 * 1.1111e-16, 1e-4);
        QCOMPARE(failureOf("1e12 500"), 0.0);
    }

    static void aHistogramReadsAsSwitchesPrintIt() {
        const double clean = failureOf("1000000 20000 300");
        QVERIFY(clean > 0);
        for (const char* text :
             {"1000000,20000,300", "0 1000000\n1 20000\n2 300",
              "Header : Range Occurrences\nBin 0 : [0] 1000000\nBin 1 : [1] 20000\nBin 2 : [2] 300",
              "SAI_PORT_STAT_IF_IN_FEC_CODEWORD_ERRORS_S0 1000000 SAI_PORT_STAT_IF_IN_FEC_CODEWORD_ERRORS_S1 "
              "20000 SAI_PORT_STAT_IF_IN_FEC_CODEWORD_ERRORS_S2 300",
              "1,000,000 20,000 300", "[1000000, 20000, 300, 0, 0]", "bin2=300; bin0=1e6; bin1=2e4",
              "Symbol Errors Per Codeword  Codewords\r\n--------  "
              "---\r\nBIN0:\t1,000,000\r\nBIN1:\t20000\r\nBIN2:\t300\r\n"}) {
            QCOMPARE(failureOf(text), clean);
        }
    }

    static void aBadHistogramIsRefusedByName() {
        for (const auto& [text, cause] :
             std::vector<std::pair<std::string, std::string>>{{"1e9 many", "bin 1 needs a count"},
                                                              {"bin1 5 bin2 1", "bin 0"},
                                                              {"bin0 9 bin0 8", "twice"},
                                                              {"bin0 1e12 bin15 1e9", "only bin 15"},
                                                              {"bin0 [0:1] 500 bin1 [2:3] 7", "not a range"},
                                                              {"bin0 9 bin16 1", "no bin 16"},
                                                              {"1e9 5 50 500", "do not fall"}}) {
            const Overrides fault{
                "faults.0.kind=lossy-link; faults.0.loss_per=fec-histogram; faults.0.fec_histogram=" + text};
            VERIFY_CONTAINS(refusalOf([&] { defaultsWith(fault); }), cause);
        }
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::FecTest)
#include "fec_test.moc"
