#include "tests/support/checks.h"

#include "tests/fuzz/every_reader.h"

#include <QDirIterator>
#include <QFile>

namespace stallscope::test {

class SeedsTest : public QObject {
    Q_OBJECT

private slots:
    /// A seed that is refused would leave the fuzzer at the reader's door.
    static void seedsAreTakenAndMayBeCutAnywhere() {
        int seeds = 0;
        for (QDirIterator paths(STALLSCOPE_SOURCE_DIR "/tests/fuzz/seeds", QDir::Files,
                                QDirIterator::Subdirectories);
             paths.hasNext(); ++seeds) {
            QFile file(paths.next());
            QVERIFY(file.open(QIODevice::ReadOnly));
            const std::string bytes = file.readAll().toStdString();
            QVERIFY2(offerToEveryReader(bytes), qPrintable(file.fileName()));
            for (std::size_t length = 0; length < bytes.size(); length += 7) {
                QVERIFY_THROWS_NO_EXCEPTION(offerToEveryReader(bytes.substr(0, length)));
            }
        }
        QVERIFY(seeds > 0);
    }

    static void whatTheFuzzerFoundIsFixed() {
        const QFileInfoList found =
            QDir(STALLSCOPE_SOURCE_DIR "/tests/fuzz/found").entryInfoList(QDir::Files);
        QVERIFY(!found.isEmpty());
        for (const QFileInfo& path : found) {
            QFile file(path.filePath());
            QVERIFY(file.open(QIODevice::ReadOnly));
            QVERIFY_THROWS_NO_EXCEPTION(offerToEveryReader(file.readAll().toStdString()));
        }
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::SeedsTest)
#include "fuzz_seeds_test.moc"
