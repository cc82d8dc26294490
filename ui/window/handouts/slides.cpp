#include "core/base/version.h"
#include "ui/lessons/prose.h"
#include "ui/plot/picture.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"
#include "ui/window/handouts/handout.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QTextCursor>
#include <QTextDocument>
#include <QTextDocumentFragment>

namespace stallscope::ui {
namespace {

// In the units that a slide is painted in.
constexpr QRectF slide(0, 0, 1280, 720);
constexpr QRectF heading(40, 24, 1200, 56);
constexpr QRectF words(40, 96, 400, 580);
constexpr QRectF picture(464, 96, 790, 580);
constexpr int largestType = 22;
constexpr int smallestType = 8;

QFont fontOfSize(int pixels, QFont::Weight weight = QFont::Normal) {
    QFont font = scaledFont(1, weight);
    font.setPixelSize(pixels);
    return font;
}

/// Paragraphs of a lesson and plain lines, one after another.
class SlideText {
public:
    explicit SlideText(const Lesson& lesson) : lesson_(lesson), cursor_(&document_) {
        document_.setDocumentMargin(0);
    }

    void addProse(const std::string& text, bool isStrong = false) {
        if (text.empty()) {
            return;
        }
        const std::unique_ptr<QTextDocument> own = documentOf(text, lesson_, words.width());
        QTextCursor all(own.get());
        all.select(QTextCursor::Document);
        if (isStrong) {
            all.mergeCharFormat(strong());
        }
        startParagraph(14);
        cursor_.insertFragment(all.selection());
    }

    void addLine(const QString& text, bool isStrong) {
        startParagraph(8);
        cursor_.insertText(text, isStrong ? strong() : QTextCharFormat());
    }

    /// In the largest type that fits.
    void paint(QPainter& painter, const QRectF& area, int largest) {
        document_.setTextWidth(area.width());
        int size = largest;
        do {
            document_.setDefaultFont(fontOfSize(size));
        } while (document_.size().height() > area.height() && --size >= smallestType);
        painter.save();
        painter.translate(area.topLeft());
        document_.drawContents(&painter);
        painter.restore();
    }

private:
    static QTextCharFormat strong() {
        QTextCharFormat format;
        format.setFontWeight(QFont::DemiBold);
        return format;
    }

    void startParagraph(double gap) {
        QTextBlockFormat format;
        format.setTopMargin(gap);
        if (!document_.isEmpty()) {
            cursor_.insertBlock(format, {});
        }
    }

    const Lesson& lesson_;
    QTextDocument document_;
    QTextCursor cursor_;
};

class Slides {
public:
    Slides(QIODevice& file, const QString& title) : pdf_(&file) {
        pdf_.setTitle(title);
        pdf_.setCreator("Stallscope " + toQString(productVersion()));
        pdf_.setResolution(pictureDpi());
        pdf_.setPageLayout({QPageSize(QSizeF(960, 540), QPageSize::Point, {}, QPageSize::ExactMatch),
                            QPageLayout::Portrait,
                            {}});
        painter_.begin(&pdf_);
        painter_.scale(pdf_.width() / slide.width(), pdf_.width() / slide.width());
        painter_.setRenderHint(QPainter::LosslessImageRendering);
    }

    void addLesson(const PrintedLesson& printed) {
        const Lesson& lesson = *printed.lesson;
        lesson_ = printed.title;
        begin({});
        write(slide.adjusted(80, 0, -80, -slide.height() / 2), printed.title, fontOfSize(52, QFont::DemiBold),
              Qt::AlignBottom);
        write(slide.adjusted(80, slide.height() / 2 + 20, -80, 0), toQString(lesson.summary), fontOfSize(28),
              Qt::AlignTop);
        for (std::size_t index = 0; index < printed.pages.size(); ++index) {
            addPage(lesson, toQString(lesson.pages[index].title), printed.pages[index]);
        }
        if (!lesson.recap.empty()) {
            begin("Recap");
            SlideText recap(lesson);
            recap.addProse(lesson.recap);
            recap.paint(painter_, (words | picture).adjusted(0, 30, -100, 0), 32);
        }
    }

private:
    void addPage(const Lesson& lesson, const QString& title, const PrintedPage& page) {
        SlideText question(lesson);
        question.addProse(page.opening.text);
        question.addProse(page.opening.question, true);
        for (std::size_t option = 0; option < page.opening.options.size(); ++option) {
            question.addLine(QString("%1. %2").arg(option + 1).arg(toQString(page.opening.options[option])),
                             false);
        }
        question.addProse(page.opening.task);
        addSlide(title, question, page.before);
        if (page.outcome.explanation.empty()) {
            return;
        }
        SlideText answer(lesson);
        answer.addProse(page.opening.question);
        for (const std::size_t option : page.outcome.rightOptions) {
            answer.addLine("✓ " + toQString(page.opening.options[option]), true);
        }
        answer.addProse(page.outcome.explanation);
        addSlide(title, answer, page.after);
    }

    void addSlide(const QString& title, SlideText& text, const QByteArray& png) {
        begin(title);
        text.paint(painter_, words, largestType);
        const QImage image = QImage::fromData(png);
        painter_.drawImage(
            QRectF(picture.topLeft(), QSizeF(image.size()).scaled(picture.size(), Qt::KeepAspectRatio)),
            image);
    }

    void begin(const QString& title) {
        if (count_++ > 0) {
            pdf_.newPage();
        }
        write(heading, title, fontOfSize(34, QFont::DemiBold), Qt::AlignVCenter);
        write({heading.left(), slide.height() - 34, heading.width(), 24},
              QString("%1 · %2").arg(lesson_, QString::number(count_)), fontOfSize(13), Qt::AlignRight);
    }

    void write(const QRectF& area, const QString& text, const QFont& font, Qt::AlignmentFlag alignment) {
        painter_.setFont(font);
        painter_.setPen(font.weight() > QFont::Normal ? currentTheme().text : currentTheme().mutedText);
        painter_.drawText(area, static_cast<int>(alignment) | Qt::TextWordWrap, text);
    }

    QPdfWriter pdf_;
    QPainter painter_;
    QString lesson_;
    int count_ = 0;
};

} // namespace

QByteArray typesetSlides(std::span<const PrintedLesson> lessons, const QString& title) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    {
        Slides slides(buffer, title);
        for (const PrintedLesson& lesson : lessons) {
            slides.addLesson(lesson);
        }
    }
    return buffer.data();
}

} // namespace stallscope::ui
