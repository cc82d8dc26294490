#include "ui/lessons/glossary_window.h"

#include "core/base/text.h"
#include "ui/state/built_in_lessons.h"
#include "ui/state/qt_text.h"

#include <QLineEdit>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace stallscope::ui {
namespace {

QString escaped(std::string_view text) {
    return toQString(text).toHtmlEscaped();
}

/// Each term links to its entry's number.
QString withGlossaryLinks(const std::string& text) {
    const std::string_view whole = text;
    QString html;
    std::size_t done = 0;
    for (const Mention& mention : builtInGlossary().mentionsIn(text)) {
        html += escaped(whole.substr(done, mention.begin - done)) +
                QString("<a href='%1' style='text-decoration:none'>").arg(mention.entry) +
                escaped(whole.substr(mention.begin, mention.length)) + "</a>";
        done = mention.begin + mention.length;
    }
    return html + escaped(whole.substr(done));
}

QString paragraphOf(const GlossaryEntry& entry) {
    return "<p><b>" + escaped(entry.term) + "</b><br>" + withGlossaryLinks(entry.meaning) + "</p>";
}

} // namespace

GlossaryWindow::GlossaryWindow(QWidget* window)
    : QDialog(window), search_(new QLineEdit), entries_(new QTextBrowser) {
    setObjectName("glossary");
    setWindowTitle(tr("Glossary"));
    setAttribute(Qt::WA_DeleteOnClose);
    search_->setPlaceholderText(tr("Search the terms and their meanings"));
    search_->setAccessibleName(tr("Search the glossary"));
    search_->setTextMargins(3, 2, 3, 2);
    entries_->setAccessibleName(tr("Terms"));
    entries_->setOpenLinks(false);
    entries_->setFrameShape(QFrame::NoFrame);
    entries_->document()->setDocumentMargin(10);
    auto* column = new QVBoxLayout(this);
    column->addWidget(search_);
    column->addWidget(entries_);
    resize(fontMetrics().averageCharWidth() * 70, fontMetrics().height() * 26);
    connect(search_, &QLineEdit::textEdited, this, [this] {
        first_.clear();
        refresh();
    });
    connect(
        entries_, &QTextBrowser::anchorClicked, this,
        [this](const QUrl& link) { showFor(*parentWidget(), {link.toString().toUInt()}); },
        Qt::QueuedConnection);
}

void GlossaryWindow::showFor(const QWidget& widget, const std::vector<std::size_t>& first) {
    auto* glossary = dynamic_cast<GlossaryWindow*>(widget.window()->findChild<QDialog*>("glossary"));
    if (glossary == nullptr || !glossary->isVisible()) {
        delete glossary;
        glossary = new GlossaryWindow(widget.window());
    }
    glossary->first_ = first;
    glossary->search_->clear();
    glossary->refresh();
    glossary->show();
    glossary->raise();
    glossary->activateWindow();
}

void GlossaryWindow::refresh() {
    const std::span<const GlossaryEntry> entries = builtInGlossary().entries();
    const std::string wanted = lowerCase(trimmed(search_->text().toStdString()));
    const auto has = [&](const std::string& text) {
        return lowerCase(text).find(wanted) != std::string::npos;
    };
    QString leading;
    QString named;
    QString others;
    for (const std::size_t index : first_) {
        leading += paragraphOf(entries[index]);
    }
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const GlossaryEntry& entry = entries[index];
        if (std::ranges::count(first_, index) > 0) {
            continue;
        }
        if (has(entry.term) || std::ranges::any_of(entry.also, has)) {
            named += paragraphOf(entry);
        } else if (has(entry.meaning)) {
            others += paragraphOf(entry);
        }
    }
    const QString all = leading + (leading.isEmpty() ? "" : "<hr>") + named + others;
    entries_->setHtml(all.isEmpty() ? tr("No term matches.") : all);
}

} // namespace stallscope::ui
