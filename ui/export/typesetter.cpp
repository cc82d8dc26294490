#include "ui/export/typesetter.h"

#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QPainter>
#include <QRegularExpression>
#include <QTextLayout>

#include <numeric>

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

double windowLines(double lines) {
    return lines * QFontMetricsF(scaledFont(1)).height();
}

double cellPadding() {
    return windowLines(1.1);
}

/// Line breaks stay, and other control characters become spaces.
QString printableText(std::string_view text) {
    return toQString(text).replace('\n', QChar::LineSeparator).replace(QRegularExpression(R"(\p{Cc})"), " ");
}

double naturalWidth(std::string_view text, TextStyle style) {
    return std::ceil(QFontMetricsF(fontOf(style)).horizontalAdvance(printableText(text))) + 2;
}

QStringList wrapText(const QString& text, const QFont& font, double width) {
    QTextLayout layout(text, font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    QStringList lines;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        lines << text.mid(line.textStart(), line.textLength()).trimmed();
    }
    layout.endLayout();
    return lines;
}

/// Narrow columns get what they need, and the wide ones share the rest. Room to spare is shared by all.
std::vector<double> fitColumns(std::vector<double> widths, double room) {
    std::vector<std::size_t> order(widths.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t column) { return widths[column]; });
    for (std::size_t done = 0; done < order.size(); ++done) {
        double& width = widths[order[done]];
        width = std::min(width, room / static_cast<double>(order.size() - done));
        room -= width;
    }
    for (double& width : widths) {
        width += room / static_cast<double>(widths.size());
    }
    return widths;
}

std::vector<double> columnWidths(const PrintedTable& table) {
    std::vector<double> widths;
    for (const PrintedTable::Column& column : table.columns) {
        widths.push_back(naturalWidth(column.title, TextStyle::StrongCell));
    }
    for (const std::vector<std::string>& row : table.rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths.at(column) = std::max(widths.at(column), naturalWidth(row[column], TextStyle::Cell));
        }
    }
    return fitColumns(widths, pageWidth() - cellPadding() * static_cast<double>(widths.size() - 1));
}

Strip ruledBelow(Strip strip, const QColor& color) {
    strip.height += windowLines(0.15);
    strip.paint = [paint = strip.paint, y = strip.height, color](QPainter& painter) {
        paint(painter);
        painter.fillRect(QRectF(0, y, pageWidth(), 0.7), color);
    };
    return strip;
}

Strip stacked(const std::vector<Strip>& strips) {
    Strip whole{.paint =
                    [strips](QPainter& painter) {
                        for (const Strip& strip : strips) {
                            strip.paint(painter);
                            painter.translate(0, strip.height);
                        }
                    },
                .gapAbove = strips.front().gapAbove,
                .staysWithNext = true};
    for (const Strip& strip : strips) {
        whole.height += strip.height;
    }
    return whole;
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

std::vector<Strip> Typesetter::setCells(const std::vector<Cell>& cells, double gapAbove) {
    std::vector<QStringList> wrapped;
    qsizetype count = 1;
    double height = 0;
    for (const Cell& cell : cells) {
        wrapped.push_back(wrapText(printableText(cell.text), fontOf(cell.style), cell.width));
        count = std::max(count, wrapped.back().size());
        height = std::max(height, QFontMetricsF(fontOf(cell.style)).height());
    }
    std::vector<Strip> strips;
    for (qsizetype line = 0; line < count; ++line) {
        const auto paint = [cells, wrapped, line, height](QPainter& painter) {
            for (std::size_t at = 0; at < cells.size(); ++at) {
                const Cell& cell = cells[at];
                const QString text = wrapped[at].value(line);
                painter.setFont(fontOf(cell.style));
                painter.setPen(currentTheme().*lookOf(cell.style).color);
                const double spare = cell.width - QFontMetricsF(painter.font()).horizontalAdvance(text);
                painter.drawText(
                    QPointF(cell.left + (cell.alignment == Qt::AlignRight ? spare : 0), 0.9 * height), text);
            }
        };
        strips.push_back({1.2 * height, paint, line == 0 ? gapAbove : 0,
                          line + 1 < count && (line == 0 || line + 2 == count)});
    }
    return strips;
}

void Typesetter::append(const std::vector<Strip>& strips) {
    strips_.insert(strips_.end(), strips.begin(), strips.end());
}

void Typesetter::addText(std::string_view text, TextStyle style) {
    if (!text.empty()) {
        append(setCells({{std::string(text), style, 0, pageWidth()}}, windowLines(lookOf(style).gapAbove)));
        strips_.back().staysWithNext = style == TextStyle::Heading || style == TextStyle::Subheading;
    }
}

void Typesetter::addIntroduction(std::string_view text) {
    addText(text, TextStyle::Note);
    keepWithNext();
}

void Typesetter::addItem(std::string_view label, std::string_view text) {
    const double indent = windowLines(toQString(label).size() > 1 ? 7.8 : 1.1);
    append(setCells({{std::string(label), TextStyle::StrongCell, 0, indent},
                     {std::string(text), TextStyle::Body, indent, pageWidth() - indent}},
                    windowLines(0.4)));
}

void Typesetter::addTable(const PrintedTable& table) {
    const std::vector<double> widths = columnWidths(table);
    const auto setRow = [&](const std::vector<std::string>& texts, TextStyle style, double gapAbove) {
        std::vector<Cell> cells;
        double left = 0;
        for (std::size_t column = 0; column < texts.size(); ++column) {
            cells.push_back({texts[column], style, left, widths[column], table.columns[column].alignment});
            left += widths[column] + cellPadding();
        }
        return setCells(cells, windowLines(gapAbove));
    };
    std::vector<std::string> titles;
    for (const PrintedTable::Column& column : table.columns) {
        titles.push_back(column.title);
    }
    std::vector<Strip> titleLines = setRow(titles, TextStyle::StrongCell, 0.8);
    titleLines.back() = ruledBelow(titleLines.back(), currentTheme().mutedText);
    const auto head = std::make_shared<const Strip>(stacked(titleLines));
    strips_.push_back(*head);
    constexpr std::size_t maxRowsKeptTogether = 12;
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        const std::size_t following = table.rows.size() - 1 - row;
        std::vector<Strip> lines =
            setRow(table.rows[row],
                   following == 0 && table.endsWithTotal ? TextStyle::StrongCell : TextStyle::Cell, 0.15);
        lines.back() = ruledBelow(lines.back(), currentTheme().border);
        for (Strip& line : lines) {
            line.head = head;
            line.staysWithNext = true;
        }
        lines.back().staysWithNext =
            following > 0 && (row == 0 || following == 1 || table.rows.size() <= maxRowsKeptTogether);
        append(lines);
    }
}

void Typesetter::addFigures(const std::vector<KeyFigure>& figures) {
    std::vector<double> widths;
    widths.reserve(figures.size());
    for (const KeyFigure& figure : figures) {
        widths.push_back(std::max({naturalWidth(figure.name, TextStyle::Note),
                                   naturalWidth(figure.value, TextStyle::Figure),
                                   naturalWidth(figure.detail, TextStyle::Note)}));
    }
    widths = fitColumns(widths, pageWidth() - cellPadding() * static_cast<double>(widths.size() - 1));
    for (const auto part : {&KeyFigure::name, &KeyFigure::value, &KeyFigure::detail}) {
        std::vector<Cell> cells;
        double left = 0;
        for (std::size_t at = 0; at < figures.size(); ++at) {
            cells.push_back({figures[at].*part,
                             part == &KeyFigure::value ? TextStyle::Figure : TextStyle::Note, left,
                             widths[at]});
            left += widths[at] + cellPadding();
        }
        strips_.push_back(stacked(setCells(cells, windowLines(part == &KeyFigure::name ? 0.7 : 0))));
    }
    strips_.back().height += windowLines(0.4);
    strips_.back().staysWithNext = false;
}

void Typesetter::addKey(const std::vector<Swatch>& swatches) {
    const double side = windowLines(0.75);
    const QFontMetricsF metrics(fontOf(TextStyle::Note));
    double left = pageWidth();
    for (const Swatch& swatch : swatches) {
        const QString name =
            metrics.elidedText(printableText(swatch.name).simplified(), Qt::ElideRight, pageWidth() / 4);
        const double indent = swatch.color.isValid() ? 1.4 * side : 0;
        const double width = indent + metrics.horizontalAdvance(name);
        if (left + width >= pageWidth()) {
            strips_.back().staysWithNext = true;
            strips_.push_back({windowLines(1.3), [](QPainter& /*painter*/) {}});
            left = 0;
        }
        strips_.back().paint = [earlier = strips_.back().paint, name, color = swatch.color, left, indent,
                                side](QPainter& painter) {
            earlier(painter);
            if (color.isValid()) {
                painter.fillRect(QRectF(left, 0.5 * side, side, side), color);
            }
            painter.setFont(fontOf(TextStyle::Note));
            painter.setPen(currentTheme().mutedText);
            painter.drawText(QPointF(left + indent, 1.4 * side), name);
        };
        left += width + cellPadding();
    }
}

void Typesetter::addPictures(const std::vector<Picture>& pictures) {
    const auto paint = [pictures](QPainter& painter) {
        for (const Picture& picture : pictures) {
            painter.save();
            picture.paint(painter);
            painter.restore();
            painter.translate(picture.size.width(), 0);
        }
    };
    strips_.push_back({static_cast<double>(pictures.front().size.height()), paint, windowLines(0.6)});
}

void Typesetter::addCode(const std::vector<std::string>& lines) {
    const QFontMetricsF metrics(fontOf(TextStyle::Code));
    for (const std::string& line : lines) {
        const auto paint = [text = toQString(line), baseline = metrics.ascent()](QPainter& painter) {
            painter.setFont(fontOf(TextStyle::Code));
            painter.setPen(currentTheme().text);
            painter.drawText(QPointF(0, baseline), text);
        };
        strips_.push_back({.height = 1.1 * metrics.height(),
                           .paint = paint,
                           .gapAbove = &line == &lines.front() ? windowLines(0.6) : 0,
                           .staysWithNext = &line != &lines.back(),
                           .isCode = true});
    }
}

std::size_t Typesetter::codeColumns() {
    return static_cast<std::size_t>(pageWidth() /
                                    QFontMetricsF(fontOf(TextStyle::Code)).horizontalAdvance('0'));
}

QSize Typesetter::pictureSize(int across, double lines) {
    return {static_cast<int>(pageWidth()) / across, static_cast<int>(windowLines(lines))};
}

} // namespace stallscope::ui
