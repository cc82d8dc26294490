#include "ui/lessons/puzzle_controls.h"

#include "ui/state/lesson_session.h"
#include "ui/state/qt_text.h"
#include "ui/widgets/text_label.h"

#include <QHBoxLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

namespace stallscope::ui {

QWidget* makePuzzleNumberField(Workspace& workspace) {
    auto* number = new QSpinBox;
    number->setObjectName("puzzleNumber");
    number->setAccessibleName(QObject::tr("Puzzle number"));
    number->setToolTip(QObject::tr("The same number hides the same fault on every machine."));
    number->setRange(1, static_cast<int>(lastPuzzleNumber));
    number->setValue(static_cast<int>(workspace.lesson->puzzleNumber()));
    number->setKeyboardTracking(false);
    // Queued, because a new puzzle replaces this field.
    QObject::connect(
        number, &QSpinBox::valueChanged, workspace.lesson.get(),
        [&workspace](int value) { workspace.lesson->setPuzzleNumber(static_cast<PuzzleNumber>(value)); },
        Qt::QueuedConnection);
    auto* field = new QWidget;
    auto* row = new QHBoxLayout(field);
    row->setContentsMargins({});
    row->addWidget(new TextLabel(number->accessibleName()), 1);
    row->addWidget(number);
    return field;
}

QWidget* makeSuspectField(Workspace& workspace) {
    auto* suspect = new QLineEdit(toQString(workspace.selection.element()));
    suspect->setObjectName("suspect");
    suspect->setAccessibleName(QObject::tr("Suspect"));
    suspect->setPlaceholderText(QObject::tr("Click or type it"));
    suspect->setToolTip(QObject::tr("A rank, GPU or link, such as rank 17, gpu17 or leaf3-spine1. Selecting "
                                    "one in any view fills it in."));
    suspect->setTextMargins(3, 1, 3, 1);
    auto* repair = new QPushButton(QObject::tr("Repair and test"));
    repair->setObjectName("repair");
    repair->setToolTip(QObject::tr("Replace the suspect, and run the job again (Enter)"));
    repair->setEnabled(!suspect->text().isEmpty());
    QObject::connect(&workspace.selection, &Selection::elementChanged, suspect,
                     [&workspace, suspect] { suspect->setText(toQString(workspace.selection.element())); });
    QObject::connect(suspect, &QLineEdit::textChanged, repair,
                     [repair](const QString& text) { repair->setEnabled(!text.trimmed().isEmpty()); });
    QObject::connect(suspect, &QLineEdit::returnPressed, repair, &QPushButton::click);
    QObject::connect(repair, &QPushButton::clicked, suspect, [&workspace, suspect] {
        suspect->selectAll();
        workspace.lesson->nameSuspect(suspect->text().trimmed().toStdString());
    });
    auto* controls = new QWidget;
    auto* row = new QHBoxLayout(controls);
    row->setContentsMargins({});
    row->addWidget(suspect, 1);
    row->addWidget(repair);
    return controls;
}

} // namespace stallscope::ui
