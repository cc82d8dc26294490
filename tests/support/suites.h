#pragma once

#include <QObject>

#include <memory>

namespace stallscope::test {

using MakeSuite = std::unique_ptr<QObject> (*)();

/// Names the suite after its source file: tests/core/flow/kernels_test.cpp is core/flow/kernels.
bool addSuite(const char* sourceFile, MakeSuite make);

/// Runs the suite that the first argument names. The other arguments go to Qt Test.
int runSuite(int argc, char** argv);

template <typename Suite>
inline const bool isSuiteAdded = false;

} // namespace stallscope::test

/// Ends a test's source file, in place of QTEST_MAIN.
#define STALLSCOPE_SUITE(Suite)                                                                              \
    template <>                                                                                              \
    const bool stallscope::test::isSuiteAdded<Suite> = stallscope::test::addSuite(                           \
        __FILE__, []() -> std::unique_ptr<QObject> { return std::make_unique<Suite>(); });
