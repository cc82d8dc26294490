#include "core/lesson/operators.h"

#include "core/base/input_error.h"
#include "core/base/text.h"

#include <cmath>

namespace stallscope {
namespace {

bool isTime(const Reading& reading) {
    return reading.unit == ReadingUnit::Time;
}

bool isBare(const Reading& reading) {
    return reading.unit == ReadingUnit::Number;
}

/// Zero is the same in any unit.
void requireSameKind(const Reading& left, const Reading& right) {
    const Reading& other = isTime(left) ? right : left;
    if (isTime(left) != isTime(right) && !(isBare(other) && other.number == 0)) {
        throw InputError({}, "a time goes only with a time, such as 2ms");
    }
}

ReadingUnit unitOfProduct(const Reading& left, const Reading& right) {
    if (isTime(left) && isTime(right)) {
        throw InputError({}, "two times cannot be multiplied");
    }
    return isTime(right) || isBare(left) || right.unit == ReadingUnit::Money ? right.unit : left.unit;
}

ReadingUnit unitOfQuotient(const Reading& left, const Reading& right) {
    if (isTime(right) && !isTime(left)) {
        throw InputError({}, "only a time can be divided by a time");
    }
    if (left.unit == right.unit) {
        return isBare(left) ? ReadingUnit::Number : ReadingUnit::Factor;
    }
    return left.unit;
}

} // namespace

double numberOf(const Reading& reading) {
    if (reading.unit == ReadingUnit::Word || reading.unit == ReadingUnit::Truth) {
        throw InputError({}, reading.unit == ReadingUnit::Word ? inQuotes(reading.word) + " is not a number"
                                                               : "a condition is not a number");
    }
    return reading.number;
}

bool truthOf(const Reading& reading) {
    if (reading.unit != ReadingUnit::Truth) {
        throw InputError({}, "a comparison is needed, such as slowdown < 5%");
    }
    return reading.number != 0;
}

Reading calculate(char symbol, const Reading& left, const Reading& right) {
    const double a = numberOf(left);
    const double b = numberOf(right);
    if (symbol == '*') {
        return {unitOfProduct(left, right), a * b};
    }
    if (symbol == '/') {
        return {unitOfQuotient(left, right), a / b};
    }
    requireSameKind(left, right);
    return {isBare(left) ? right.unit : left.unit, symbol == '+' ? a + b : a - b};
}

bool compareReadings(std::string_view symbol, const Reading& left, const Reading& right) {
    const bool asksEquality = symbol == "==" || symbol == "!=";
    // A setting has a word beside its number, which is "auto" where it is left so.
    const bool hasWord = left.unit == ReadingUnit::Word || right.unit == ReadingUnit::Word;
    const auto isNamed = [](const Reading& side) {
        return side.unit == ReadingUnit::Word || !side.word.empty();
    };
    if (asksEquality && hasWord && isNamed(left) && isNamed(right)) {
        return (foldedName(left.word) == foldedName(right.word)) == (symbol == "==");
    }
    const double a = numberOf(left);
    const double b = numberOf(right);
    requireSameKind(left, right);
    if (std::isnan(a) || std::isnan(b)) {
        return false;
    }
    // 0.1% typed and 0.1% from a slider may differ in the last bit.
    const bool equal = a == b || std::abs(a - b) < 1e-12 * std::abs(a);
    if (asksEquality) {
        return equal == (symbol == "==");
    }
    return equal ? symbol.ends_with('=') : (a < b) == symbol.starts_with('<');
}

} // namespace stallscope
