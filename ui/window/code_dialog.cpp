#include "ui/window/code_dialog.h"

#include "core/base/input_error.h"
#include "core/scenario/code/scenario_code.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/keyboard_focus.h"
#include "ui/widgets/text_label.h"

#include <QCheckBox>
#include <QClipboard>
#include <QFontDatabase>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

namespace stallscope::ui {
namespace {

constexpr qsizetype longestCodeShown = 700;

QFont codeFont(double scale) {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(scaledFont(scale).pointSizeF());
    font.setWeight(QFont::DemiBold);
    return font;
}

} // namespace

CodeDialog::CodeDialog(Document& document, QWidget* window)
    : QDialog(window), document_(document), code_(new TextLabel),
      withTitle_(new QCheckBox(tr("Include the &name and description"))), field_(new QLineEdit),
      note_(new TextLabel) {
    setObjectName("codeDialog");
    setWindowTitle(tr("Share code"));
    code_->setObjectName("code");
    code_->setFont(codeFont(3.6));
    code_->setAlignment(Qt::AlignCenter);
    code_->fitInto(3);
    withTitle_->setToolTip(tr("They do not affect the results, and they make the code much longer"));
    field_->setObjectName("codeField");
    field_->setFont(codeFont(1.3));
    field_->setMaxLength(std::numeric_limits<int>::max());
    field_->setPlaceholderText(tr("Type or paste another code"));
    field_->setAccessibleName(tr("Code to open"));
    field_->setToolTip(tr("It starts with S1 or S2. Letter case, spaces and dashes do not matter."));
    note_->setObjectName("codeNote");
    note_->fitInto(2);

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(20, 16, 20, 16);
    grid->setColumnStretch(0, 1);
    grid->addWidget(new TextLabel(tr("Anyone can open the current scenario with this code:"), Tone::Muted), 0,
                    0, 1, 2);
    grid->addWidget(code_, 1, 0, 1, 2);
    grid->addWidget(withTitle_, 2, 0);
    grid->addWidget(field_, 3, 0);
    grid->addWidget(note_, 4, 0);
    const auto addButton = [&](int row, const QString& text, const QString& tip, const auto& action) {
        auto* button = new QPushButton(text);
        button->setAutoDefault(false);
        button->setToolTip(tip);
        connect(button, &QPushButton::clicked, this, action);
        grid->addWidget(button, row, 1);
    };
    addButton(2, tr("&Copy"), tr("Put the code on the clipboard"), [this] { copy(); });
    addButton(3, tr("&Open"), tr("Open the scenario in the typed code"), [this] { take(field_->text()); });
    addButton(4, tr("Close"), tr("Close this dialog (Esc)"), [this] { hide(); });

    connect(field_, &QLineEdit::returnPressed, this, [this] { take(field_->text()); });
    connect(withTitle_, &QCheckBox::toggled, this, &CodeDialog::refresh);
    connect(&document, &Document::scenarioChanged, this, &CodeDialog::refresh);
    connect(&document, &Document::fileChanged, this, &CodeDialog::refresh);
}

void CodeDialog::showAndCopy() {
    appear();
    copy();
}

void CodeDialog::showForTyping() {
    appear();
    field_->selectAll();
    field_->setFocus();
}

void CodeDialog::paste() {
    const QString text = QGuiApplication::clipboard()->text().simplified();
    field_->setText(looksLikeCode(text.toStdString()) ? text : QString());
    take(text);
}

void CodeDialog::appear() {
    finishTyping();
    if (!isVisible()) {
        resize(code_->fontMetrics().horizontalAdvance("S1-0000-0000-0000-0000-00") + 40, sizeHint().height());
    }
    show();
    raise();
    activateWindow();
    refresh();
}

QString CodeDialog::code() const {
    return toQString(
        scenarioToCode(document_.scenario(), withTitle_->isChecked() ? CodeTitle::Kept : CodeTitle::LeftOut));
}

void CodeDialog::refresh() {
    if (document_.hidesFaults()) {
        hide();
    }
    if (isVisible() && document_.scenario().fabric.custom) {
        code_->setText(tr("None"));
        say(tr("An imported fabric does not fit into a code. Share the scenario as a file."));
    } else if (isVisible()) {
        QString text = code();
        // Unaided, a line does not break between a hyphen and a digit.
        code_->setText(text.size() > longestCodeShown ? tr("Too long to show. Copy it.")
                                                      : text.replace('-', "-\u200b"));
        say({});
    }
}

void CodeDialog::copy() {
    if (document_.scenario().fabric.custom) {
        return;
    }
    QGuiApplication::clipboard()->setText(code());
    say(tr("Copied. Paste it from the Edit menu, or use it on the command line instead of a file."));
}

void CodeDialog::take(const QString& text) {
    try {
        if (text.trimmed().isEmpty()) {
            throw InputError({}, "there is no code to read; type one");
        }
        const Scenario scenario = scenarioFromCode(text.toStdString());
        hide();
        parentWidget()->activateWindow();
        field_->clear();
        emit codeRead(scenario);
    } catch (const InputError& error) {
        appear();
        field_->setFocus();
        say(tr("Not opened: %1.").arg(QString::fromUtf8(error.what())), true);
    }
}

void CodeDialog::say(const QString& message, bool isError) {
    note_->setText(message);
    note_->setTone(isError ? Tone::Error : Tone::Muted);
}

} // namespace stallscope::ui
