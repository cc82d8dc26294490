#include "core/base/input_error.h"
#include "core/lesson/lesson_json.h"
#include "ui/lessons/lesson_views.h"
#include "ui/state/built_in_lessons.h"
#include "ui/state/lesson_session.h"
#include "ui/state/qt_text.h"
#include "ui/widgets/notice_board.h"

#include <QFileDialog>
#include <QMenu>

namespace stallscope::ui {
namespace {

class LessonsMenu : public QMenu {
public:
    LessonsMenu(LessonSession& session, QWidget* window, std::function<bool()> mayDiscardEdits)
        : QMenu(tr("&Lessons"), window), session_(session), mayDiscardEdits_(std::move(mayDiscardEdits)) {
        setToolTipsVisible(true);
        QAction* separator = addSeparator();
        addAction(tr("&Open a Lesson…"), this, [this] { chooseAndBegin(); });
        QAction* leave = addAction(tr("&Leave the Lesson"), &session, &LessonSession::leave);
        connect(this, &QMenu::aboutToShow, this, [this, separator, leave] {
            // Reading them would slow every start of the program.
            if (actions().front() == separator) {
                listLessons(separator);
            }
            leave->setEnabled(session_.lesson() != nullptr);
        });
    }

private:
    void listLessons(QAction* before) {
        int number = 0;
        for (const std::shared_ptr<const Lesson>& lesson : builtInLessons()) {
            ++number;
            auto* action = new QAction(QString("%1%2. %3\t%4")
                                           .arg(number < 10 ? "&" : "", QString::number(number),
                                                plainMenuText(toQString(lesson->title)),
                                                tr("%1 min").arg(lesson->minutes)),
                                       this);
            action->setToolTip(plainTooltip(toQString(lesson->summary)));
            connect(action, &QAction::triggered, this, [this, lesson] { begin(lesson); });
            insertAction(before, action);
        }
    }

    void begin(const std::shared_ptr<const Lesson>& lesson) {
        if (mayDiscardEdits_()) {
            session_.begin(lesson);
        }
    }

    void chooseAndBegin() {
        const QString path = QFileDialog::getOpenFileName(parentWidget(), tr("Open a lesson"), {},
                                                          tr("Lessons (*.json);;All files (*)"));
        if (path.isEmpty()) {
            return;
        }
        try {
            begin(std::make_shared<Lesson>(loadLesson(path.toStdU16String())));
        } catch (const InputError& error) {
            NoticeBoard::of(*this)->showProblem(tr("Not opened. %1").arg(QString::fromUtf8(error.what())));
        }
    }

    LessonSession& session_;
    std::function<bool()> mayDiscardEdits_;
};

} // namespace

QMenu* makeLessonsMenu(Workspace& workspace, QWidget* window, std::function<bool()> mayDiscardEdits) {
    return new LessonsMenu(*workspace.lesson, window, std::move(mayDiscardEdits));
}

} // namespace stallscope::ui
