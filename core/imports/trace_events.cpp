#include "core/imports/trace_events.h"

#include "core/base/input_error.h"
#include "core/base/number_text.h"
#include "core/base/text.h"

#include <nlohmann/json.hpp>

namespace stallscope {
namespace {

using Event = nlohmann::json;

std::string textAt(const Event& object, const char* key) {
    const auto found = object.find(key);
    if (found == object.end() || found->is_structured()) {
        return {};
    }
    return found->is_string() ? found->get<std::string>() : found->dump();
}

std::optional<double> numberAt(const Event& object, const char* key) {
    const auto found = object.find(key);
    const std::optional<double> number = found != object.end() && found->is_number()
                                             ? found->get<double>()
                                             : readPlainNumber(textAt(object, key));
    return number && std::abs(*number) < 1e18 ? number : std::nullopt;
}

class EventReader {
public:
    void take(const Event& event) {
        const std::string phase = textAt(event, "ph");
        if (phase != "X" && phase != "B" && phase != "E" && phase != "M") {
            return;
        }
        const std::uint32_t thread = threadOf(event);
        const Event& arguments = event.contains("args") ? event["args"] : none_;
        if (phase == "M") {
            name(thread, textAt(event, "name"), textAt(arguments, "name"));
            return;
        }
        const std::optional<double> begin = numberAt(event, "ts");
        const std::optional<double> length = phase == "X" ? numberAt(event, "dur") : 0;
        if (!begin || !length || *length < 0) {
            throw InputError({}, "the event " + inQuotes(textAt(event, "name")) +
                                     " lacks a ts or dur that is a time");
        }
        std::vector<TraceEvents::Slice>& open = open_[thread];
        if (phase != "E") {
            (phase == "X" ? events.slices : open)
                .push_back({thread, kindOf(event), *begin, *begin + *length, stepIn(arguments)});
        } else if (!open.empty()) {
            open.back().end = std::max(*begin, open.back().begin);
            events.slices.push_back(open.back());
            open.pop_back();
        }
    }

    TraceEvents events;

private:
    static std::optional<std::int64_t> stepIn(const Event& arguments) {
        for (const char* key : {"step", "iteration", "iter"}) {
            if (const std::optional<double> step = numberAt(arguments, key)) {
                return static_cast<std::int64_t>(*step);
            }
        }
        return std::nullopt;
    }

    void name(std::uint32_t thread, const std::string& what, const std::string& given) {
        if (what == "thread_name") {
            events.threads[thread].name = given;
        } else if (what == "process_name") {
            events.processNames[events.threads[thread].process] = given;
        }
    }

    std::uint32_t threadOf(const Event& event) {
        const auto [entry, isNew] =
            threads_.try_emplace({textAt(event, "pid"), textAt(event, "tid")}, events.threads.size());
        if (isNew) {
            events.threads.push_back({entry->first.first});
        }
        return entry->second;
    }

    std::uint32_t kindOf(const Event& event) {
        const auto [entry, isNew] =
            kinds_.try_emplace({textAt(event, "name"), textAt(event, "cat")}, events.kinds.size());
        if (isNew) {
            events.kinds.push_back(entry->first);
        }
        return entry->second;
    }

    const Event none_ = Event::object();
    std::map<std::pair<std::string, std::string>, std::uint32_t> threads_;
    std::map<TraceEvents::Kind, std::uint32_t> kinds_;
    std::map<std::uint32_t, std::vector<TraceEvents::Slice>> open_;
};

/// The format lets a bare array end without its bracket, for programs that are killed.
std::string closedArray(std::string_view text) {
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    text.remove_suffix(text.ends_with(']') ? 1 : 0);
    return std::string(text.substr(0, text.find_last_not_of(" \t\r\n,") + 1)) + "]";
}

} // namespace

TraceEvents readTraceEvents(std::string_view text) {
    constexpr int deepestNesting = 32;
    const bool isBare = text[text.find_first_of("[{")] == '[';
    EventReader reader;
    bool inEvents = isBare;
    const auto onToken = [&](int depth, Event::parse_event_t token, Event& parsed) {
        if (depth > deepestNesting) {
            throw InputError({}, "nesting is deeper than the limit of " + std::to_string(deepestNesting) +
                                     " levels");
        }
        if (!isBare && depth == 1 && token == Event::parse_event_t::key) {
            return inEvents = parsed == "traceEvents";
        }
        if (inEvents && depth == (isBare ? 1 : 2) && token == Event::parse_event_t::object_end) {
            reader.take(parsed);
            return false;
        }
        return !(depth == (isBare ? 1 : 2) &&
                 (token == Event::parse_event_t::value || token == Event::parse_event_t::array_end));
    };
    try {
        const Event rest = isBare ? Event::parse(closedArray(text), onToken) : Event::parse(text, onToken);
    } catch (const Event::exception& error) {
        const std::string message = error.what();
        throw InputError("not a valid trace", decodeText(message.substr(message.find("] ") + 2, 300)));
    }
    return std::move(reader.events);
}

} // namespace stallscope
