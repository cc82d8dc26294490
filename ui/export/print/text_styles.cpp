#include "ui/export/print/text_styles.h"

#include "ui/theme/theme.h"

#include <QFontMetricsF>
#include <QTextFormat>

namespace stallscope::ui {
namespace {

struct TextLook {
    double scale = 1;
    QFont::Weight weight = QFont::Normal;
    QColor Theme::*color = &Theme::text;
    /// In lines of the window's text.
    double gapAbove = 0.5;
};

TextLook lookOf(TextStyle style) {
    switch (style) {
    case TextStyle::Title:
        return {2.2, QFont::DemiBold};
    case TextStyle::Heading:
        return {1.6, QFont::DemiBold, &Theme::accent, 1.9};
    case TextStyle::Subheading:
        return {1.2, QFont::DemiBold, &Theme::text, 1.1};
    case TextStyle::Lead:
        return {1.3};
    case TextStyle::Body:
        return {1.125};
    case TextStyle::Note:
        return {1, QFont::Normal, &Theme::mutedText};
    case TextStyle::StrongCell:
        return {1.05, QFont::DemiBold};
    case TextStyle::Figure:
        return {1.5, QFont::DemiBold};
    case TextStyle::Code:
        return {0.9};
    case TextStyle::Cell:
        break;
    }
    return {1.05};
}

} // namespace

QFont fontOf(TextStyle style) {
    QFont font = scaledFont(lookOf(style).scale, lookOf(style).weight);
    // Hinting fits letters to pixels, which paper has not. Shaping would join "fi" into one, which no search
    // finds.
    font.setHintingPreference(QFont::PreferNoHinting);
    font.setStyleStrategy(QFont::PreferNoShaping);
    if (style == TextStyle::Code) {
        font.setFamilies({"DejaVu Sans Mono", "Menlo", "Consolas", "monospace"});
        font.setStyleHint(QFont::Monospace, QFont::PreferNoShaping);
    }
    return font;
}

QTextCharFormat charFormatOf(TextStyle style) {
    QTextCharFormat format;
    format.setFont(fontOf(style));
    format.setForeground(currentTheme().*lookOf(style).color);
    return format;
}

QTextBlockFormat blockFormatOf(TextStyle style) {
    QTextBlockFormat format;
    format.setTopMargin(windowLines(lookOf(style).gapAbove));
    format.setLineHeight(style == TextStyle::Code ? 105 : 115, QTextBlockFormat::ProportionalHeight);
    return format;
}

double windowLines(double lines) {
    return lines * QFontMetricsF(scaledFont(1)).height();
}

} // namespace stallscope::ui
