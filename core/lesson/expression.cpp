#include "core/lesson/expression.h"

#include "core/base/input_error.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/lesson/operators.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace stallscope {
namespace {

using Term = std::function<Reading(const Lookup&)>;

/// It bounds the parser's depth too.
constexpr std::size_t longestExpression = 500;

Reading asTruth(bool holds) {
    return {ReadingUnit::Truth, holds ? 1.0 : 0.0};
}

Term constant(const Reading& value) {
    return [value](const Lookup&) { return value; };
}

/// By recursive descent, from the loosest operator to the tightest.
class Parser {
public:
    Parser(std::string_view source, std::vector<std::string>& names) : rest_(source), names_(names) {}

    Term whole() {
        Term term = either();
        if (!trimmed(rest_).empty()) {
            fail("an operator");
        }
        return term;
    }

private:
    static bool isInName(char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '.';
    }

    [[noreturn]] void fail(const std::string& wanted) const {
        throw InputError({},
                         wanted + " is missing " +
                             (trimmed(rest_).empty() ? "at the end" : "before " + inQuotes(trimmed(rest_))));
    }

    bool take(std::string_view token) {
        rest_ = trimmed(rest_);
        const bool runsOn =
            isInName(token.back()) && rest_.size() > token.size() && isInName(rest_[token.size()]);
        if (!rest_.starts_with(token) || runsOn) {
            return false;
        }
        rest_.remove_prefix(token.size());
        return true;
    }

    /// Empty where none comes next.
    std::string_view takeOneOf(std::initializer_list<std::string_view> tokens) {
        const auto* found =
            std::ranges::find_if(tokens, [this](std::string_view token) { return take(token); });
        return found == tokens.end() ? std::string_view() : *found;
    }

    Term either() {
        Term left = both();
        while (take("or")) {
            left = [first = std::move(left), second = both()](const Lookup& lookup) {
                return asTruth(truthOf(first(lookup)) || truthOf(second(lookup)));
            };
        }
        return left;
    }

    Term both() {
        Term left = negation();
        while (take("and")) {
            left = [first = std::move(left), second = negation()](const Lookup& lookup) {
                return asTruth(truthOf(first(lookup)) && truthOf(second(lookup)));
            };
        }
        return left;
    }

    Term negation() {
        if (take("not")) {
            return [inner = negation()](const Lookup& lookup) { return asTruth(!truthOf(inner(lookup))); };
        }
        Term left = chain({"+", "-"}, &Parser::product);
        const std::string_view symbol = takeOneOf({"<=", ">=", "==", "!=", "<", ">"});
        if (symbol.empty()) {
            return left;
        }
        return [symbol, first = std::move(left),
                second = chain({"+", "-"}, &Parser::product)](const Lookup& lookup) {
            return asTruth(compareReadings(symbol, first(lookup), second(lookup)));
        };
    }

    Term product() { return chain({"*", "/"}, &Parser::operand); }

    Term chain(std::initializer_list<std::string_view> symbols, Term (Parser::*next)()) {
        Term left = (this->*next)();
        for (auto symbol = takeOneOf(symbols); !symbol.empty(); symbol = takeOneOf(symbols)) {
            left = [symbol, first = std::move(left), second = (this->*next)()](const Lookup& lookup) {
                return calculate(symbol.front(), first(lookup), second(lookup));
            };
        }
        return left;
    }

    Term operand() {
        if (const std::string_view sign = takeOneOf({"-", "abs"}); !sign.empty()) {
            return [negates = sign == "-", inner = operand()](const Lookup& lookup) {
                const Reading value = inner(lookup);
                return Reading{value.unit, negates ? -numberOf(value) : std::abs(numberOf(value))};
            };
        }
        if (take("(")) {
            Term inner = either();
            if (!take(")")) {
                fail("a closing parenthesis");
            }
            return inner;
        }
        if (take("'")) {
            return word();
        }
        return !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9' ? number() : name();
    }

    Term word() {
        const std::size_t end = rest_.find('\'');
        if (end == std::string_view::npos) {
            rest_ = {};
            fail("a closing quote");
        }
        const std::string text(rest_.substr(0, end));
        rest_.remove_prefix(end + 1);
        return constant({.unit = ReadingUnit::Word, .word = text});
    }

    Term number() {
        double value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (error != std::errc()) {
            fail("a number of usual size");
        }
        rest_.remove_prefix(end - rest_.data());
        if (take("%")) {
            return constant({ReadingUnit::Share, shiftDecimalPoint(value, -2)});
        }
        const std::string_view unit = takeOneOf({"ns", "us", "µs", "ms", "s"});
        return constant(unit.empty()
                            ? Reading{ReadingUnit::Number, value}
                            : Reading{ReadingUnit::Time, value * *readTime("1" + std::string(unit), 0)});
    }

    Term name() {
        const std::string text(rest_.begin(), std::ranges::find_if_not(rest_, isInName));
        if (text.empty()) {
            fail("a name or number");
        }
        rest_.remove_prefix(text.size());
        if (std::ranges::count(names_, text) == 0) {
            names_.push_back(text);
        }
        return [text](const Lookup& lookup) { return lookup(text); };
    }

    std::string_view rest_;
    std::vector<std::string>& names_;
};

} // namespace

Expression::Expression(std::string_view source) : source_(trimmed(source)) {
    root_ = withErrorPlace(inQuotes(source_), [this] {
        if (source_.size() > longestExpression) {
            throw InputError({}, "is over the limit of " + std::to_string(longestExpression) + " bytes");
        }
        return Parser(source_, names_).whole();
    });
}

Reading Expression::evaluate(const Lookup& lookup) const {
    return withErrorPlace(inQuotes(source_), [&] { return root_(lookup); });
}

bool Expression::holds(const Lookup& lookup) const {
    return withErrorPlace(inQuotes(source_), [&] { return truthOf(root_(lookup)); });
}

} // namespace stallscope
