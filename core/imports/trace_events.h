#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace stallscope {

/// The slices of a file in the Trace Event Format, with only what timings need.
struct TraceEvents {
    struct Thread {
        std::string process;
        std::string name;
    };
    struct Kind {
        std::string name;
        std::string category;

        bool operator<(const Kind& other) const {
            return std::tie(name, category) < std::tie(other.name, other.category);
        }
    };
    struct Slice {
        std::uint32_t thread = 0;
        std::uint32_t kind = 0;
        /// In microseconds.
        double begin = 0;
        double end = 0;
        std::optional<std::int64_t> step;
    };

    std::vector<Thread> threads;
    std::vector<Kind> kinds;
    std::vector<Slice> slices;
    /// By pid.
    std::map<std::string, std::string> processNames;
};

/// Holds one event at a time as JSON. Throws InputError.
TraceEvents readTraceEvents(std::string_view text);

} // namespace stallscope
