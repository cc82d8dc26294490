#include "tests/support/checks.h"

#include "core/base/encoding.h"
#include "core/imports/opened_file.h"
#include "core/scenario/editing.h"

namespace stallscope::test {
namespace {

// In Windows-1252, F6 is ö and B5 is µ. Neither is UTF-8.

OpenedFile fileOf(const std::string& bytes) {
    return openBytes(bytes, "file");
}

std::string encodingRefusalOf(const std::string& bytes) {
    return refusalOf([&] { fileOf(bytes); });
}

std::string asUtf16(const std::u16string& text, bool isLittleEndian) {
    std::string bytes;
    for (const char16_t unit : text) {
        const auto low = static_cast<char>(unit % 256);
        const auto high = static_cast<char>(unit / 256);
        bytes += isLittleEndian ? std::string{low, high} : std::string{high, low};
    }
    return bytes;
}

float firstComputeTime(const std::string& bytes) {
    return fileOf(bytes).timings->timings->compute.inStep(0)[0];
}

} // namespace

class EncodingsTest : public QObject {
    Q_OBJECT

private slots:
    static void markedTextIsReadInEitherByteOrder() {
        const std::u16string text = u"\uFEFF{\"name\": \"Köln 東京 \U0001F680\"}";
        for (const bool isLittleEndian : {true, false}) {
            QCOMPARE(fileOf(asUtf16(text, isLittleEndian)).scenario.name, "Köln 東京 \U0001F680");
        }
        QCOMPARE(fileOf("\xEF\xBB\xBF{\"name\": \"Köln\"}").scenario.name, "Köln");
    }

    static void unmarkedUtf16IsRefused() {
        for (const char16_t* text : {u"{\"runs\": 3}", u"step,rank,time\n1,0,2\n1,1,3\n"}) {
            for (const bool isLittleEndian : {true, false}) {
                VERIFY_CONTAINS(encodingRefusalOf(asUtf16(text, isLittleEndian)),
                                "UTF-16 with a byte-order mark");
            }
        }
    }

    static void strayBytesDoNoHarmInWhatIsSkipped() {
        QCOMPARE(fileOf("// K\xF6ln\n{\"runs\": 3}").scenario.runs, 3);
        QCOMPARE(firstComputeTime("K\xF6ln\nstep,rank,compute_ms,h\xF6he\n1,0,500,\xF6\n1,1,500,\xF6\n"),
                 0.5F);
        QCOMPARE(firstComputeTime("[{\"ph\": \"X\", \"name\": \"k\xF6\", \"ts\": 0, \"dur\": 2e6}]"), 2.0F);
        QCOMPARE(fileOf("# K\xF6ln\nSwitchName=s0 Nodes=n[0-3]\n").scenario.fabric.gpus, 4);
        const std::string log = "K\xF6ln\n#  size  count  type  redop  time  algbw  busbw  error\n"
                                "1000000  250000  float  sum  100.0  10.00  15.00  2e-07\n";
        QCOMPARE(fileOf(log).log->tables.at(0).rows.at(0).time.count(), 100);
    }

    static void strayBytesInANameOrUnitNameTheEncoding() {
        const std::string trace =
            "[{\"ph\": \"X\", \"pid\": 1, \"tid\": 1, \"ts\": 0, \"dur\": 1}, {\"ph\": \"M\", \"name\": "
            "\"thread_name\", \"pid\": 1, \"tid\": 1, \"args\": {\"name\": \"rank k\xF6ln\"}}]";
        for (const char* bytes :
             {"{\n\"name\": \"K\xF6ln\"}", "{\"transport\": {\"timeout_us\": \"4 \xB5s\"}}",
              "step,host,time\n1,k\xF6ln,2\n1,bonn,2\n", "step,rank,compute (\xB5s)\n1,0,2\n1,1,2\n",
              // Only its unit makes the last column a time.
              "step,rank,compute_s,x_\xB5s\n1,0,2,2\n1,1,2,2\n", "step,rank,time\n1,0,2 \xB5s\n1,1,2\n",
              "SwitchName=k\xF6ln Nodes=n[0-3]\n", "SwitchName=s0 Nodes=k\xF6ln[0-3]\n",
              "3 1 2\n2\n0 2 100Gbps 1\xB5s 0\n1 2 100Gbps 1\xB5s 0\n", trace.c_str()}) {
            QVERIFY2(encodingRefusalOf(bytes).find("not UTF-8") != std::string::npos, bytes);
        }
        VERIFY_CONTAINS(encodingRefusalOf("{\n\"name\": \"K\xF6ln\"}"), "line 2");
        // The quote shows the stray byte, however far into its line that is.
        VERIFY_CONTAINS(encodingRefusalOf("{\"name\": \"" + std::string(200, 'a') + "K\xF6ln\"}"),
                        "K\uFFFDln");
        // In Shift-JIS a character's second byte can be a backslash, which escapes the closing quote.
        VERIFY_CONTAINS(encodingRefusalOf("[{\"ph\": \"X\", \"name\": \"\x95\\\", \"ts\": 0, \"dur\": 1}]"),
                        "not UTF-8");
        VERIFY_CONTAINS(refusalOf([] { withOverrides({}, std::vector<std::string>{"name=K\xF6ln"}); }),
                        "not UTF-8");
    }

    static void eachStrayByteIsShownAsOneReplacement() {
        QCOMPARE(withStrayBytesReplaced("\xF6"
                                        "a\xE2\x82 ö\xF6"),
                 "\uFFFDa\uFFFD\uFFFD ö\uFFFD");
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::EncodingsTest)
#include "encodings_test.moc"
