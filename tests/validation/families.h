#pragma once

#include <string>
#include <vector>

namespace stallscope::test {

/// One without a label is not worth a mention.
struct Option {
    std::string label;
    std::string settings;
};
using Options = std::vector<Option>;

struct Family {
    std::string name;
    std::string settings;
    std::vector<Options> lists;
};

inline Option collective(const std::string& label, const std::string& kind, const std::string& size,
                         const std::string& more = "", int job = 0) {
    const std::string key = "jobs." + std::to_string(job) + ".collectives.0.";
    return {label + " " + size, key + "kind=" + kind + ";" + key + "bytes=" + size + ";" +
                                    (more.empty() ? "" : key + more + ";")};
}

/// Patterns that fill a queue, on a fabric at 2:1.
inline Options crowding() {
    return {
        collective("15 to 1, each", "incast", "4 MiB", "group_size=16"),
        collective("63 to 1, each", "incast", "2 MiB"),
        collective("shift", "shift", "32 MiB", "distance=8"),
        collective("all-to-all", "all-to-all", "32 MiB"),
        {"scattered ring 64 MiB",
         "jobs.0.collectives.0.bytes=64 MiB; jobs.0.placement=random; jobs.0.collectives.0.algorithm=ring;"}};
}

/// One for each mechanism against loss.
std::vector<Family> resilienceFamilies();

} // namespace stallscope::test
