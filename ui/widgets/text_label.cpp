#include "ui/widgets/text_label.h"

#include <QPainter>

namespace stallscope::ui {
namespace {

constexpr double smallestPointSize = 7;

/// Tones are palette roles, so that they follow the theme with no further work.
QPalette::ColorRole roleOf(Tone tone) {
    switch (tone) {
    case Tone::Muted:
        return QPalette::PlaceholderText;
    case Tone::Accent:
        return QPalette::Link;
    case Tone::Warning:
        return QPalette::LinkVisited;
    case Tone::Error:
        return QPalette::BrightText;
    case Tone::Normal:
        break;
    }
    return QPalette::WindowText;
}

} // namespace

TextLabel::TextLabel(const QString& text, Tone tone) {
    setTextFormat(Qt::PlainText);
    setText(text);
    setTone(tone);
}

void TextLabel::setTone(Tone tone) {
    setForegroundRole(roleOf(tone));
}

void TextLabel::fitInto(int lines) {
    fitted_ = true;
    setWordWrap(lines > 1);
    setFixedHeight(fontMetrics().height() * lines + 2);
    setMinimumWidth(1);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void TextLabel::paintEvent(QPaintEvent* event) {
    if (!fitted_) {
        QLabel::paintEvent(event);
        return;
    }
    const int flags = static_cast<int>(alignment()) | (wordWrap() ? Qt::TextWordWrap : Qt::TextSingleLine);
    QPainter painter(this);
    const auto fits = [&] {
        const QRect needed = painter.boundingRect(rect(), flags, text());
        return needed.width() <= width() && needed.height() <= height();
    };
    for (QFont smaller = font(); smaller.pointSizeF() > smallestPointSize && !fits();) {
        smaller.setPointSizeF(smaller.pointSizeF() * 0.92);
        painter.setFont(smaller);
    }
    painter.drawText(rect(), flags, text());
}

} // namespace stallscope::ui
