#include "ui/lessons/recap_view.h"

#include "ui/lessons/prose.h"
#include "ui/state/qt_text.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text_label.h"

#include <QBoxLayout>

namespace stallscope::ui {
namespace {

/// "✓ The first case: found on try 2"
QString describeScore(const QString& title, const PageScore& score) {
    const int attempts = score.attempts.value_or(-1);
    if (attempts < 0) {
        return (score.points() > 0 ? "✓ " : "✗ ") + title;
    }
    QString text = attempts == 0 ? QObject::tr("✗ %1: not found").arg(title)
                                 : QObject::tr("✓ %1: found on try %2").arg(title, QString::number(attempts));
    if (score.predictedRight) {
        text += *score.predictedRight ? QObject::tr(", right prediction") : QObject::tr(", wrong prediction");
    }
    return text;
}

} // namespace

QWidget* makeRecapView(const LessonSession& session) {
    const Lesson& lesson = *session.lesson();
    int points = 0;
    int most = 0;
    QStringList lines;
    for (std::size_t page = 0; page < lesson.pages.size(); ++page) {
        const PageScore& score = session.scores()[page];
        points += score.points();
        most += score.mostPoints();
        if (score.mostPoints() > 0) {
            lines << describeScore(toQString(lesson.pages[page].title), score);
        }
    }
    auto* total = new TextLabel(QObject::tr("%1 of %2 points").arg(points).arg(most), Tone::Accent);
    total->setObjectName("lessonScore");
    total->setFont(scaledFont(1.8, QFont::DemiBold));
    total->setToolTip(QObject::tr(
        "1 for each right prediction. A puzzle gives 3 on the first try, 2 on the second and 1 after that."));
    auto* pages = new TextLabel(lines.join('\n'));
    pages->setObjectName("lessonScores");
    pages->setWordWrap(true);
    pages->setMinimumWidth(1);
    auto* recap = new ProseLabel("lessonRecap");
    recap->setFont(scaledFont(1.15));

    auto* view = new QWidget;
    auto* column = new QVBoxLayout(view);
    column->setContentsMargins(QMargins(14, 0, 14, 6) * magnified(1));
    column->setSpacing(qRound(magnified(10)));
    for (QWidget* part : std::initializer_list<QWidget*>{total, pages, recap}) {
        column->addWidget(part);
    }
    column->addStretch();
    total->setHidden(most == 0);
    recap->setProse(lesson.recap, lesson);
    return view;
}

} // namespace stallscope::ui
