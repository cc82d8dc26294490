#include "core/lesson/lesson_text.h"

#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/lesson/operators.h"

#include <array>
#include <utility>

namespace stallscope {
namespace {

ReadingUnit formNamed(std::string_view name) {
    constexpr std::array forms{
        std::pair("percent", ReadingUnit::Share), std::pair("times", ReadingUnit::Factor),
        std::pair("number", ReadingUnit::Number), std::pair("count", ReadingUnit::Count)};
    for (const auto& [known, unit] : forms) {
        if (foldedName(name) == known) {
            return unit;
        }
    }
    throw InputError({}, inQuotes(name) + " is not a form; use percent, times, number or count");
}

/// A figure may be a name that a user typed, or begin with ">", and must stay text.
void appendEscaped(std::string& markdown, std::string_view figure) {
    for (const char letter : figure) {
        const bool startsLine = markdown.empty() || markdown.back() == '\n';
        if (std::string_view(startsLine ? "\\*_[]`&|~>#+-" : "\\*_[]`&|~").find(letter) !=
            std::string_view::npos) {
            markdown += '\\';
        }
        markdown += letter;
    }
}

} // namespace

LessonText::LessonText(std::string_view source, Markup markup) : markup_(markup) {
    for (std::size_t open = source.find('{'); open != std::string_view::npos; open = source.find('{')) {
        end_ += source.substr(0, open);
        source.remove_prefix(open + 1);
        if (source.starts_with('{')) {
            end_ += '{';
            source.remove_prefix(1);
            continue;
        }
        const std::size_t close = source.find('}');
        if (close == std::string_view::npos) {
            throw InputError({}, "the { before " + inQuotes(source) + " is not closed; {{ shows a brace");
        }
        const std::string_view inside = source.substr(0, close);
        const std::size_t colon = inside.find(':');
        blanks_.push_back({std::exchange(end_, {}), Expression(inside.substr(0, colon))});
        if (colon != std::string_view::npos) {
            blanks_.back().form = formNamed(inside.substr(colon + 1));
        }
        source.remove_prefix(close + 1);
    }
    end_ += source;
}

std::vector<std::string> LessonText::names() const {
    std::vector<std::string> names;
    for (const Blank& blank : blanks_) {
        names.insert(names.end(), blank.figure.names().begin(), blank.figure.names().end());
    }
    return names;
}

std::string LessonText::filledIn(const Lookup& lookup) const {
    std::string text;
    for (const Blank& blank : blanks_) {
        const Reading value = blank.figure.evaluate(lookup);
        const auto shown = [&] {
            return (blank.form ? Reading{*blank.form, numberOf(value)} : value).text();
        };
        const std::string figure = withErrorPlace(inQuotes(blank.figure.source()), shown);
        text += blank.before;
        if (markup_ == Markup::Markdown) {
            appendEscaped(text, figure);
        } else {
            text += figure;
        }
    }
    return text + end_;
}

std::string LessonText::outline() const {
    std::string text;
    for (const Blank& blank : blanks_) {
        text += blank.before + "…";
    }
    return text + end_;
}

std::vector<std::string> imagesIn(std::string_view markdown) {
    std::vector<std::string> files;
    for (std::size_t at = markdown.find("!["); at != std::string_view::npos;
         at = markdown.find("![", at + 1)) {
        const std::size_t close = markdown.find(']', at);
        if (close != std::string_view::npos && markdown.substr(close).starts_with("](")) {
            const std::string_view rest = markdown.substr(close + 2);
            const std::size_t first = rest.starts_with('<') ? 1 : 0;
            files.emplace_back(rest.substr(first, rest.find_first_of(first > 0 ? ">" : " )") - first));
        }
    }
    return files;
}

} // namespace stallscope
