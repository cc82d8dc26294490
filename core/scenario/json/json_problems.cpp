#include "core/scenario/json/json_problems.h"

#include "core/base/encoding.h"
#include "core/base/input_error.h"
#include "core/scenario/json/lenient_json.h"

#include <nlohmann/json.hpp>
#include <sstream>

namespace stallscope {
namespace {

constexpr std::size_t maxProblems = 100;

/// Follows the parser through the text and the parsed values together.
class LineFinder {
public:
    using Event = nlohmann::json::parse_event_t;

    LineFinder(const std::string& text, const nlohmann::json& root,
               std::map<const nlohmann::json*, std::size_t>& lines)
        : text_(text), input_(text), root_(root), lines_(lines) {
        // Nothing is kept, so that the second parse takes no memory.
        const nlohmann::json none =
            nlohmann::json::parse(input_, [this](int /*depth*/, Event event, const nlohmann::json& parsed) {
                follow(event, parsed);
                return event == Event::object_start || event == Event::array_start || event == Event::key;
            });
    }

private:
    struct Open {
        const nlohmann::json* container = nullptr;
        std::size_t elements = 0;
        const nlohmann::json* member = nullptr;
    };

    void follow(Event event, const nlohmann::json& parsed) {
        if (event == Event::object_end || event == Event::array_end) {
            open_.pop_back();
        } else if (event == Event::key) {
            open_.back().member = &open_.back().container->at(parsed.get<std::string>());
            lines_.emplace(open_.back().member, line());
        } else {
            const nlohmann::json* value = &root_;
            if (!open_.empty()) {
                Open& around = open_.back();
                value =
                    around.container->is_array() ? &around.container->at(around.elements++) : around.member;
            }
            lines_.emplace(value, line());
            if (event != Event::value) {
                open_.push_back({value});
            }
        }
    }

    /// The parser reads one letter past a number, which may end the line.
    std::size_t line() {
        const auto read =
            static_cast<std::size_t>(input_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
        for (; counted_ + 1 < read; ++counted_) {
            line_ +=
                text_[counted_] == '\n' || (text_[counted_] == '\r' && text_[counted_ + 1] != '\n') ? 1 : 0;
        }
        return line_;
    }

    const std::string& text_;
    std::istringstream input_;
    const nlohmann::json& root_;
    std::map<const nlohmann::json*, std::size_t>& lines_;
    std::vector<Open> open_;
    std::size_t counted_ = 0;
    std::size_t line_ = 1;
};

} // namespace

JsonProblems::JsonProblems(std::string_view bytes, const nlohmann::json& root) {
    const std::string text = toStrictJson(decodeText(bytes));
    const LineFinder finder(text, root, lines_);
}

std::size_t JsonProblems::lineOf(const nlohmann::json& value) const {
    return lines_.at(&value);
}

bool JsonProblems::attempt(const nlohmann::json& value, const std::string& place,
                           const std::function<void()>& action) {
    const std::size_t before = count_;
    places_.push_back(place);
    try {
        action();
    } catch (const InputError& error) {
        add(value, error.what());
    }
    places_.pop_back();
    return count_ == before;
}

void JsonProblems::add(const nlohmann::json& value, const std::string& problem) {
    if (++count_ <= maxProblems) {
        std::string text;
        for (const std::string& place : places_) {
            text += place.empty() ? "" : place + ": ";
        }
        problems_.push_back({lineOf(value), text + problem});
    }
}

std::vector<LineProblem> JsonProblems::sorted() const {
    std::vector<LineProblem> problems = problems_;
    std::ranges::stable_sort(problems, {}, &LineProblem::line);
    return problems;
}

} // namespace stallscope
