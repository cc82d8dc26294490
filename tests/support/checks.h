#pragma once

// Tests include this first: moc 6.4 fails on <concepts> unless Qt's headers lead.
#include <QTest>

#include "core/base/input_error.h"
#include "tests/support/suites.h"

#include <cmath>
#include <string>

/// `actual` lies within the share `tolerance` of `expected`.
#define VERIFY_NEAR(actual, expected, tolerance)                                                             \
    do {                                                                                                     \
        const QByteArray missed = stallscope::test::describeMiss(actual, expected, tolerance);               \
        QVERIFY2(missed.isEmpty(), #actual + missed);                                                        \
    } while (false)

#define VERIFY_CONTAINS(text, part)                                                                          \
    do {                                                                                                     \
        const std::string whole = text;                                                                      \
        QVERIFY2(whole.find(part) != std::string::npos, whole.c_str());                                      \
    } while (false)

namespace stallscope::test {

inline bool isNear(double actual, double expected, double tolerance) {
    return std::abs(actual - expected) <= tolerance * std::abs(expected);
}

inline QByteArray describeMiss(double actual, double expected, double tolerance) {
    return isNear(actual, expected, tolerance) ? QByteArray()
                                               : " is " + QByteArray::number(actual, 'g', 9) + ", not " +
                                                     QByteArray::number(expected, 'g', 9);
}

/// The message of the InputError that `action` throws, or nothing.
template <typename Action>
std::string refusalOf(Action action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return {};
}

} // namespace stallscope::test
