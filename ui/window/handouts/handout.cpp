#include "ui/window/handouts/handout.h"

#include "ui/export/typesetter.h"
#include "ui/lessons/prose.h"
#include "ui/state/qt_text.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QImage>
#include <QPainter>
#include <QTextBlock>
#include <QTextDocument>
#include <QTextTable>

namespace stallscope::ui {
namespace {

/// Of the page's width.
constexpr double pictureShare = 0.66;
constexpr int linesToWriteOn = 2;

/// A strip for each paragraph or table, so that a long text can break between pages.
void addProse(Typesetter& page, const std::string& text, const Lesson& lesson, bool staysWithNext = false,
              QFont::Weight weight = QFont::Normal) {
    if (text.empty()) {
        return;
    }
    const std::shared_ptr<QTextDocument> document = documentOf(text, lesson, pageWidth() * pictureShare);
    QFont font = fontOf(TextStyle::Body);
    font.setWeight(weight);
    document->setDefaultFont(font);
    document->setTextWidth(pageWidth());
    double done = 0;
    for (QTextBlock block = document->begin(); block.isValid(); block = block.next()) {
        QTextTable* table = QTextCursor(block).currentTable();
        const QRectF bounds = table ? document->documentLayout()->frameBoundingRect(table)
                                    : document->documentLayout()->blockBoundingRect(block);
        if (bounds.bottom() <= done) {
            continue;
        }
        done = bounds.bottom();
        const QRectF part(0, bounds.top(), pageWidth(), bounds.height());
        const auto paint = [document, part](QPainter& painter) {
            painter.setRenderHint(QPainter::LosslessImageRendering);
            painter.translate(0, -part.top());
            document->drawContents(&painter, part);
        };
        page.addStrip({part.height(), paint, 6, staysWithNext});
    }
}

void addPicture(Typesetter& page, const QByteArray& png) {
    const QSizeF size = QSizeF(QImage::fromData(png).size())
                            .scaled(pageWidth() * pictureShare, pageWidth(), Qt::KeepAspectRatio);
    const auto paint = [png, size](QPainter& painter) {
        painter.setRenderHint(QPainter::LosslessImageRendering);
        painter.drawImage(QRectF({(pageWidth() - size.width()) / 2, 0}, size), QImage::fromData(png));
    };
    page.addStrip({size.height(), paint, 8});
}

void addLinesToWriteOn(Typesetter& page) {
    const double pitch = 2 * QFontMetricsF(fontOf(TextStyle::Body)).height();
    for (int line = 0; line < linesToWriteOn; ++line) {
        page.keepWithNext();
        page.addStrip({pitch, [pitch](QPainter& painter) {
                           painter.fillRect(QRectF(0, pitch - 1, pageWidth(), 0.7), currentTheme().border);
                       }});
    }
}

void addPage(Typesetter& page, const PrintedLesson& printed, std::size_t index, bool withAnswers) {
    const Lesson& lesson = *printed.lesson;
    const PrintedPage& own = printed.pages[index];
    page.addText("Page " + std::to_string(index + 1) + ". " + lesson.pages[index].title,
                 TextStyle::Subheading);
    addProse(page, own.opening.text, lesson, true);
    addPicture(page, withAnswers ? own.after : own.before);
    addProse(page, own.opening.question, lesson, true, QFont::DemiBold);
    for (std::size_t option = 0; option < own.opening.options.size(); ++option) {
        page.keepWithNext();
        page.addItem(withAnswers && std::ranges::count(own.outcome.rightOptions, option) > 0 ? "☒" : "☐",
                     own.opening.options[option]);
    }
    addProse(page, own.opening.task, lesson);
    if (withAnswers) {
        addProse(page, own.outcome.explanation, lesson);
        if (!own.opening.notes.empty()) {
            page.addIntroduction("Speaker notes");
            addProse(page, own.opening.notes, lesson);
        }
    } else if (!own.outcome.explanation.empty()) {
        page.addText("What happened, and why?", TextStyle::Note);
        addLinesToWriteOn(page);
    }
}

} // namespace

QByteArray typesetHandout(Handout kind, std::span<const PrintedLesson> lessons) {
    const DrawingAt normal({});
    const QString subject = lessons.size() == 1 ? lessons.front().title : "Stallscope workshop";
    if (kind == Handout::Slides) {
        return typesetSlides(lessons, subject);
    }
    const bool withAnswers = kind == Handout::AnswerKey;
    const QString title = subject + (withAnswers ? ": answer key" : ": worksheet");
    Typesetter page;
    page.addText(title.toStdString(), TextStyle::Title);
    for (const PrintedLesson& printed : lessons) {
        if (lessons.size() > 1) {
            page.addText(printed.title.toStdString(), TextStyle::Heading);
        }
        if (withAnswers && !printed.lesson->summary.empty()) {
            page.addIntroduction(printed.lesson->summary);
        }
        for (std::size_t index = 0; index < printed.pages.size(); ++index) {
            addPage(page, printed, index, withAnswers);
        }
        if (withAnswers && !printed.lesson->recap.empty()) {
            page.addText("Recap", TextStyle::Subheading);
            addProse(page, printed.lesson->recap, *printed.lesson);
        }
    }
    return toPdf(page.strips(), title, {});
}

} // namespace stallscope::ui
