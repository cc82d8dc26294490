#include "tests/support/suites.h"

#include <QApplication>

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    // As QTEST_MAIN does, so that sizes do not depend on the display.
    QCoreApplication::setAttribute(Qt::AA_Use96Dpi);
    return stallscope::test::runSuite(argc, argv);
}
