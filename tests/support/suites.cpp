#include "tests/support/suites.h"

#include <QDir>
#include <QTest>

#include <iostream>
#include <map>

namespace stallscope::test {
namespace {

std::map<QString, MakeSuite>& suites() {
    static std::map<QString, MakeSuite> all;
    return all;
}

} // namespace

bool addSuite(const char* sourceFile, MakeSuite make) {
    const QString path = QDir(STALLSCOPE_SOURCE_DIR "/tests").relativeFilePath(QFile::decodeName(sourceFile));
    return suites().emplace(path.left(path.lastIndexOf("_test.cpp")), make).second;
}

int runSuite(int argc, char** argv) {
    const auto found = argc > 1 ? suites().find(argv[1]) : suites().end();
    if (found == suites().end()) {
        std::cerr << "Usage: " << argv[0] << " SUITE [TEST...] [Qt Test's options]\nThe suites are:\n";
        for (const auto& suite : suites()) {
            std::cerr << "  " << suite.first.toStdString() << "\n";
        }
        return 2;
    }
    argv[1] = argv[0];
    return QTest::qExec(found->second().get(), argc - 1, argv + 1);
}

} // namespace stallscope::test
