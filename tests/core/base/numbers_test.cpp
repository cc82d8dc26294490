#include "tests/support/checks.h"

#include "core/base/distribution.h"
#include "core/base/format.h"
#include "core/base/number_text.h"
#include "core/base/random.h"
#include "core/base/statistics.h"

namespace stallscope::test {
namespace {

template <typename Draw>
Moments momentsOfDraws(Draw draw) {
    RandomStream random(RandomKey(7));
    Moments moments;
    for (int count = 0; count < 40000; ++count) {
        moments.add(draw(random));
    }
    return moments;
}

} // namespace

class NumbersTest : public QObject {
    Q_OBJECT

private slots:
    static void countsHaveTheirTextbookMoments() {
        // On both sides of the mean at which the method changes.
        for (const double mean : {0.7, 12.0, 39.0, 41.0, 3e9}) {
            const Moments poisson =
                momentsOfDraws([=](RandomStream& random) { return random.poisson(mean); });
            VERIFY_NEAR(poisson.mean(), mean, 0.02);
            VERIFY_NEAR(poisson.variance(), mean, 0.04);

            const double trials = std::ceil(mean / 0.3);
            const Moments binomial =
                momentsOfDraws([=](RandomStream& random) { return random.binomial(trials, 0.3); });
            VERIFY_NEAR(binomial.mean(), trials * 0.3, 0.02);
            VERIFY_NEAR(binomial.variance(), trials * 0.3 * 0.7, 0.04);

            const Moments failures = momentsOfDraws(
                [=](RandomStream& random) { return failuresAtTail(trials, 0.2, random.uniform()); });
            VERIFY_NEAR(failures.mean(), trials * 0.2 / 0.8, 0.02);
            VERIFY_NEAR(failures.variance(), trials * 0.2 / 0.64, 0.05);
        }
    }

    static void aCountKnownToBePositiveHasTheConditionalMean() {
        const Moments counts =
            momentsOfDraws([](RandomStream& random) { return random.positiveBinomial(10, 0.1); });
        VERIFY_NEAR(counts.mean(), 1 / (1 - std::pow(0.9, 10)), 0.01);
    }

    static void tinyAndHugeChancesKeepTheirDigits() {
        VERIFY_NEAR(chanceOfAny(1e-18, 1000), 1e-15, 1e-9);
        VERIFY_NEAR(chanceOfAny(0.001, 1000), 0.6323045752, 1e-9);
        QCOMPARE(chanceOfAny(1, 0), 0.0);
        QCOMPARE(chanceOfAny(1, 3), 1.0);
    }

    static void intervalsMatchTheTables() {
        VERIFY_NEAR(normalQuantile(0.975), 1.959964, 1e-6);
        // With no hit, Wilson's upper end is z² / (n + z²).
        VERIFY_NEAR(estimateProportion(0, 100).high, 3.841459 / 103.841459, 1e-6);
        Moments moments;
        for (const double value : {1, 2, 3, 4, 5}) {
            moments.add(value);
        }
        // Student's t at 4 degrees of freedom is 2.776, and the standard error √(2.5 / 5).
        VERIFY_NEAR(moments.estimateMean().high, 3 + 2.776 * std::sqrt(0.5), 1e-4);
    }

    static void weightsCountInEveryFigure() {
        const Distribution times({{10, 1}, {1, 99}, {500, 0}});
        VERIFY_NEAR(times.mean(), 1.09, 1e-12);
        QCOMPARE(times.quantile(0.98), 1.0);
        QCOMPARE(times.quantile(0.995), 10.0);
        QCOMPARE(times.max(), 10.0);
        VERIFY_NEAR(times.histogram(0, 10, 2).back(), 0.01, 1e-12);
    }

    static void figuresReadAsPeopleWriteThem() {
        QCOMPARE(formatCount(131072), "131,072");
        QCOMPARE(formatDuration(Microseconds{412}), "412 µs");
        QCOMPARE(formatDuration(Microseconds{999.7}), "1 ms");
        QCOMPARE(formatDuration(Seconds{8040}), "2 h 14 min");
        QCOMPARE(formatProbability({0.6323}), "63.2%");
        QCOMPARE(formatProbability({0.999999}), ">99.99%");
        QCOMPARE(formatProbability({3.9e-8}), "3.9e-8");
        QCOMPARE(formatBytes(kibibytes(256)), "256 KiB");
    }

    static void typedNumbersAreReadOrRefused() {
        QCOMPARE(readCount("4,096").value_or(0), 4096.0);
        QCOMPARE(readSize("512 MiB").value_or(0), 536870912.0);
        QCOMPARE(readSize("1.5 GB").value_or(0), 1.5e9);
        QCOMPARE(readRate("50 GB/s").value_or(0), 400.0);
        QCOMPARE(readTime("4.3 s", -6).value_or(0), 4.3e6);
        QCOMPARE(readProbability("1 in 1000").value_or(0), 0.001);
        QVERIFY(readProbability("0.7%") == 0.007);
        QVERIFY(!readCount("12 monkeys"));
        QVERIFY(!readNumber("nan"));
        QVERIFY_THROWS_EXCEPTION(AmbiguousNumber, readNumber("1,500"));
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::NumbersTest)
#include "numbers_test.moc"
