// Times how fast input past a limit is refused, and how the cost of each reader grows below it.

#include "core/base/input_error.h"
#include "core/base/text_file.h"
#include "core/imports/import_bytes.h"
#include "core/imports/opened_file.h"
#include "core/scenario/json/scenario_json.h"
#include "tests/bench/timing.h"

#define ZLIB_CONST
#include <zlib.h>

namespace stallscope::test {
namespace {

using LineOf = std::function<std::string(const std::string& number, int index)>;

std::string linesUpTo(int count, const LineOf& line) {
    std::string text;
    for (int index = 0; index < count; ++index) {
        text += line(std::to_string(index), index);
    }
    return text;
}

// Files of each format, with so many hosts or rows.

std::string slurmFile(int hosts) {
    return linesUpTo(hosts / 32,
                     [](const std::string& leaf, int /*index*/) {
                         return "SwitchName=l" + leaf + " Nodes=n" + leaf + "-[0-31]\n";
                     }) +
           "SwitchName=top Switches=l[0-" + std::to_string(hosts / 32 - 1) + "]\n";
}

std::string htsimFile(int hosts) {
    return "Nodes " + std::to_string(hosts) + "\nTiers 2\nPodsize " + std::to_string(hosts) +
           "\nTier 0\nDownlink_speed_Gbps 100\nRadix_Down 32\nRadix_Up 8\nDownlink_Latency_ns 1000\n"
           "Tier 1\nDownlink_speed_Gbps 100\nRadix_Down " +
           std::to_string(hosts / 32) + "\nDownlink_Latency_ns 1000\n";
}

std::string linkListFile(int hosts) {
    const int leaves = hosts / 32;
    const int spine = hosts + leaves;
    return std::to_string(spine + 1) + " " + std::to_string(leaves + 1) + " " + std::to_string(spine) + "\n" +
           linesUpTo(leaves + 1, [&](const std::string& /*number*/,
                                     int at) { return std::to_string(hosts + at) + " "; }) +
           "\n" + linesUpTo(spine, [&](const std::string& lower, int at) {
               return lower + " " + std::to_string(at < hosts ? hosts + at / 32 : spine) + " 100Gbps 1us 0\n";
           });
}

std::string ibnetdiscoverFile(int hosts) {
    return linesUpTo(hosts,
                     [](const std::string& host, int at) {
                         const std::string leaf = std::to_string(at / 32);
                         return (at % 32 == 0 ? "Switch 40 \"S-" + leaf + "\" # \"leaf" + leaf + "\"\n"
                                              : "") +
                                "[" + std::to_string(at % 32 + 1) + "] \"H-" + host + "\"[1] # \"n" + host +
                                " mlx5_0\" lid 1 4xNDR\n";
                     }) +
           linesUpTo(hosts, [](const std::string& host, int /*index*/) {
               return "Ca 1 \"H-" + host + "\" # \"n" + host + " mlx5_0\"\n";
           });
}

std::string logFile(int rows) {
    return "# size count type redop root time algbw busbw #wrong\n" +
           linesUpTo(rows, [](const std::string& row, int /*index*/) {
               return "n1:7:7 [0] NCCL INFO Channel " + row +
                      " via NET/IB\n8 2 float sum -1 30.0 0.00 0.00 0\n";
           });
}

std::string tableFile(int rows) {
    return "step,rank,compute_ms\n" + linesUpTo(rows, [](const std::string& /*number*/, int at) {
               return std::to_string(at / 256) + "," + std::to_string(at % 256) + ",10." +
                      std::to_string(at % 7) + "\n";
           });
}

std::string traceFile(int events) {
    return "[" + linesUpTo(events, [](const std::string& time, int at) {
               return R"({"ph":"X","name":"forward","pid":)" + std::to_string(at % 256) +
                      R"(,"dur":1,"ts":)" + time + R"(,"args":{"step":)" + std::to_string(at / 256) + "}},\n";
           });
}

std::string customFabricFile(int hosts) {
    return scenarioToJson(openBytes(linkListFile(hosts), "links").scenario);
}

/// `start`, and then 4 GiB of spaces, as joined streams.
std::string gzipBomb(const std::string& start) {
    const auto zipped = [](const std::string& text) {
        z_stream stream{.next_in = reinterpret_cast<const Bytef*>(text.data()),
                        .avail_in = static_cast<uInt>(text.size())};
        std::string bytes(1U << 16U, '\0');
        deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY);
        stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
        stream.avail_out = static_cast<uInt>(bytes.size());
        deflate(&stream, Z_FINISH);
        bytes.resize(stream.total_out);
        deflateEnd(&stream);
        return bytes;
    };
    const std::string spaces = zipped(std::string(4U << 20U, ' '));
    return zipped(start) +
           linesUpTo(1024, [&](const std::string& /*number*/, int /*index*/) { return std::string(spaces); });
}

void timeRefusal(Scoreboard& board, const std::string& what, const std::function<void()>& open) {
    std::string refusal;
    const Timing timing = timeOnce([&] {
        try {
            open();
        } catch (const InputError& error) {
            refusal = error.what();
        }
    });
    if (refusal.empty()) {
        throw std::runtime_error(what + " was not refused");
    }
    board.reportTime("Refusing " + what + " (" + formatNumber(peakMebibytes()) + " MiB so far)", timing.cpu,
                     Seconds{1});
}

/// The small files come first, so that the peak memory tells of them.
void benchRefusals(Scoreboard& board) {
    const auto refuse = [&](const std::string& what, const std::string& bytes) {
        timeRefusal(board, what, [&] { openBytes(bytes, "file"); });
    };
    const std::filesystem::path huge = std::filesystem::temp_directory_path() / "stallscope-bench-huge";
    saveTextFile(huge, "{");
    std::filesystem::resize_file(huge, 2 * largestTrace);
    timeRefusal(board, "a file of 1 GiB", [&] { openFile(huge); });
    std::filesystem::remove(huge);
    refuse("4 GiB when unzipped", gzipBomb("step,rank"));
    refuse("the same as a trace", gzipBomb(R"({"traceEvents":)"));
    refuse("a billion GPUs", R"({"fabric": {"gpus": 1e9}})");
    refuse("1e15 steps", R"({"jobs": [{"steps": 1e15}]})");
    refuse("a billion Slurm nodes", "SwitchName=s Nodes=n[0-999999999]");
    refuse("a billion htsim nodes", htsimFile(1U << 30U));
    refuse("a billion ns-3 nodes", "1000000000 1 1000000000\n0\n0 1 100Gbps 1us 0\n");
    refuse("a million brackets", std::string(1'000'000, '['));
    refuse("100,000 jobs",
           "{\"jobs\": [" +
               linesUpTo(100'000, [](const std::string& /*number*/, int /*index*/) { return "{},"; }) + "]}");
    refuse("10 million jobs",
           "{\"jobs\": [" + linesUpTo(10'000'000, [](const std::string& /*number*/, int /*index*/) {
               return "{},";
           }) + "]}");
    refuse("3 million lines", "step,rank,time" + std::string(3'000'000, '\n'));
    refuse("200,000 adapters", ibnetdiscoverFile(200'000));
    refuse("200,000 rows of nccl-tests", logFile(200'000));
}

void benchGrowth(Scoreboard& board) {
    struct Reader {
        std::string name;
        std::string (*file)(int);
        int size;
    };
    for (const Reader& reader :
         {Reader{"Slurm hosts", slurmFile, 131072}, Reader{"htsim hosts", htsimFile, 131072},
          Reader{"ns-3 hosts", linkListFile, 131072},
          Reader{"ibnetdiscover adapters", ibnetdiscoverFile, 131072},
          Reader{"GPUs of a saved fabric", customFabricFile, 131072},
          Reader{"nccl-tests rows", logFile, 96000}, Reader{"CSV rows", tableFile, 1 << 20},
          Reader{"trace events", traceFile, 1 << 20}}) {
        const auto timeFor = [&](int size) {
            const std::string bytes = reader.file(size);
            return medianTiming(3, [&] { openBytes(bytes, "file"); }).cpu;
        };
        const Seconds whole = timeFor(reader.size);
        const double growth = whole / timeFor(reader.size / 8);
        board.report("Reading " + formatCount(reader.size) + " " + reader.name + ": " +
                         formatDuration(whole) + ", " + formatNumber(growth, 2) +
                         " times as long as an eighth",
                     "12 times", growth <= 12);
    }
}

} // namespace
} // namespace stallscope::test

int main() {
    using namespace stallscope::test;
    return Scoreboard::run([](Scoreboard& board) {
        benchRefusals(board);
        benchGrowth(board);
    });
}
