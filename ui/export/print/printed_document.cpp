#include "ui/export/print/printed_document.h"

#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QRegularExpression>
#include <QTextDocumentFragment>
#include <QTextTable>

#include <cmath>
#include <numeric>

namespace stallscope::ui {
namespace {

/// A longer table may break after its first rows.
constexpr std::size_t rowsKeptTogether = 20;
constexpr int rowsKeptWithHead = 2;
/// Likewise a paragraph, in characters.
constexpr int textKeptTogether = 600;
constexpr std::size_t mostColumnsWithWholeTitles = 7;
/// In lines of text.
constexpr double cellGap = 0.6;

/// Line breaks stay, and other control characters become spaces.
QString printableText(std::string_view text) {
    return toQString(text)
        .replace('\n', QChar::LineSeparator)
        .replace(QRegularExpression(R"([\p{Cc}\x{2029}\x{fffc}\x{fdd0}\x{fdd1}])"), " ");
}

void fillCell(QTextTableCell cell, const std::string& text, TextStyle style, Qt::Alignment alignment,
              const QColor& rule) {
    QTextTableCellFormat format;
    format.setPadding(windowLines(0.16));
    format.setLeftPadding(cell.column() == 0 ? 0 : windowLines(cellGap));
    format.setRightPadding(0);
    if (rule.isValid()) {
        format.setBottomBorder(0.7);
        format.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
        format.setBottomBorderBrush(rule);
    }
    cell.setFormat(format);
    QTextBlockFormat block;
    block.setAlignment(alignment);
    block.setNonBreakableLines(alignment == Qt::AlignRight && cell.row() > 0);
    QTextCursor cursor = cell.firstCursorPosition();
    cursor.setBlockFormat(block);
    cursor.insertText(printableText(text), charFormatOf(style));
}

/// Qt shares the width evenly among columns that wrap, however little text one of them has. So figures get
/// what they need, and words share the rest by their length.
QList<QTextLength> columnWidths(const PrintedTable& table) {
    const QFontMetricsF metrics(fontOf(TextStyle::StrongCell));
    std::vector<double> needs;
    for (const auto& [title, alignment] : table.columns) {
        const QString words = printableText(title);
        double need = 0;
        for (const QString& part :
             alignment == Qt::AlignRight && table.columns.size() > mostColumnsWithWholeTitles
                 ? words.split(' ')
                 : QStringList{words}) {
            need = std::max(need, metrics.horizontalAdvance(part));
        }
        for (const std::vector<std::string>& row : table.rows) {
            need = std::max(need, needs.size() < row.size()
                                      ? metrics.horizontalAdvance(printableText(row[needs.size()]))
                                      : 0);
        }
        needs.push_back(need + windowLines(cellGap) + 2);
    }
    const double room = printableSize().width();
    const double whole = std::reduce(needs.begin(), needs.end());
    const auto wraps = [&](std::size_t column) {
        return whole <= room ||
               (table.columns[column].alignment == Qt::AlignLeft && needs[column] > room / 8);
    };
    double fixed = 0;
    double weights = 0;
    const auto weightOf = [&](double need) {
        return whole <= room ? need : std::sqrt(std::min(need, 2 * room));
    };
    for (std::size_t column = 0; column < needs.size(); ++column) {
        (wraps(column) ? weights : fixed) += wraps(column) ? weightOf(needs[column]) : needs[column];
    }
    QList<QTextLength> widths;
    for (std::size_t column = 0; column < needs.size(); ++column) {
        const double width =
            wraps(column) ? std::max(room - fixed, 0.0) * weightOf(needs[column]) / weights : needs[column];
        widths << QTextLength(QTextLength::PercentageLength, 100 * width / room);
    }
    return widths;
}

} // namespace

std::vector<PrintedTable::Column> PrintedTable::columnsOf(const std::vector<std::string>& titles,
                                                          std::size_t words) {
    std::vector<Column> columns;
    columns.reserve(titles.size());
    for (const std::string& title : titles) {
        columns.push_back({title, columns.size() < words ? Qt::AlignLeft : Qt::AlignRight});
    }
    return columns;
}

PrintedDocument::PrintedDocument() : cursor_(&document_) {
    document_.setUndoRedoEnabled(false);
    document_.setDocumentMargin(0);
    document_.setDefaultFont(fontOf(TextStyle::Body));
    document_.setIndentWidth(windowLines(1.2));
    document_.setUseDesignMetrics(true);
}

void PrintedDocument::keep(TextRange range) {
    if (std::exchange(joinsNext_, false) && !kept_.empty()) {
        kept_.back().last = range.last;
    } else {
        kept_.push_back(range);
    }
}

void PrintedDocument::startParagraph(const QTextBlockFormat& format, TextStyle style) {
    if (std::exchange(isFresh_, false)) {
        cursor_.setBlockFormat(format);
        cursor_.setCharFormat(charFormatOf(style));
    } else {
        cursor_.insertBlock(format, charFormatOf(style));
    }
}

void PrintedDocument::addText(std::string_view text, TextStyle style) {
    if (text.empty()) {
        return;
    }
    startParagraph(blockFormatOf(style), style);
    const int first = cursor_.position();
    cursor_.insertText(printableText(text));
    keep({first, std::min(cursor_.position(), first + textKeptTogether)});
    joinsNext_ = style == TextStyle::Heading || style == TextStyle::Subheading;
}

void PrintedDocument::addIntroduction(std::string_view text) {
    addText(text, TextStyle::Note);
    keepWithNext();
}

void PrintedDocument::addItem(std::string_view label, std::string_view text) {
    const double indent = windowLines(toQString(label).size() > 1 ? 7.8 : 1.1);
    QTextBlockFormat format = blockFormatOf(TextStyle::Body);
    format.setTopMargin(windowLines(0.3));
    format.setLeftMargin(indent);
    format.setTextIndent(-indent);
    format.setTabPositions({QTextOption::Tab(indent, QTextOption::LeftTab)});
    startParagraph(format, TextStyle::StrongCell);
    const int first = cursor_.position();
    cursor_.insertText(printableText(label) + '\t');
    cursor_.insertText(printableText(text), charFormatOf(TextStyle::Body));
    keep({first, std::min(cursor_.position(), first + textKeptTogether)});
}

QTextTable* PrintedDocument::startTable(std::size_t rows, std::size_t columns, int headerRows) {
    QTextTableFormat format;
    format.setWidth(QTextLength(QTextLength::PercentageLength, 100));
    format.setBorder(0);
    format.setBorderCollapse(true);
    format.setCellSpacing(0);
    format.setHeaderRowCount(headerRows);
    format.setTopMargin(windowLines(0.5));

    return cursor_.insertTable(static_cast<int>(rows), static_cast<int>(columns), format);
}

void PrintedDocument::endTable() {
    cursor_.movePosition(QTextCursor::End);
    // Qt leaves an empty paragraph here. A margin of the table's own would repeat its head on the next page.
    QTextBlockFormat gap;
    gap.setLineHeight(windowLines(0.2), QTextBlockFormat::FixedHeight);
    cursor_.setBlockFormat(gap);
    isFresh_ = false;
}

void PrintedDocument::addTable(const PrintedTable& table) {
    const Theme& theme = currentTheme();
    QTextTable* grid = startTable(table.rows.size() + 1, table.columns.size(), 1);
    QTextTableFormat format = grid->format();
    format.setColumnWidthConstraints(columnWidths(table));
    grid->setFormat(format);
    for (int column = 0; column < grid->columns(); ++column) {
        const auto& [title, alignment] = table.columns[column];
        fillCell(grid->cellAt(0, column), title, TextStyle::StrongCell, alignment, theme.mutedText);
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            const std::vector<std::string>& cells = table.rows[row];
            fillCell(grid->cellAt(static_cast<int>(row) + 1, column),
                     column < std::ssize(cells) ? cells[column] : "",
                     row == table.strongRow ? TextStyle::StrongCell : TextStyle::Cell, alignment,
                     theme.border);
        }
    }
    const int lastKept = table.rows.size() <= rowsKeptTogether ? grid->rows() - 1 : rowsKeptWithHead;
    keep({grid->firstPosition(), grid->cellAt(lastKept, grid->columns() - 1).lastPosition()});
    endTable();
}

void PrintedDocument::addFigures(const std::vector<KeyFigure>& figures) {
    QTextTable* grid = startTable(3, figures.size(), 0);
    for (int column = 0; column < grid->columns(); ++column) {
        fillCell(grid->cellAt(0, column), figures[column].name, TextStyle::Note, Qt::AlignLeft, {});
        fillCell(grid->cellAt(1, column), figures[column].value, TextStyle::Figure, Qt::AlignLeft, {});
        fillCell(grid->cellAt(2, column), figures[column].detail, TextStyle::Note, Qt::AlignLeft, {});
    }
    keep({grid->firstPosition(), grid->lastPosition()});
    endTable();
}

void PrintedDocument::addKey(const std::vector<Swatch>& swatches) {
    keepWithNext();
    startParagraph(blockFormatOf(TextStyle::Note), TextStyle::Note);
    const int first = cursor_.position();
    const QFontMetricsF metrics(fontOf(TextStyle::Note));
    for (const Swatch& swatch : swatches) {
        if (swatch.color.isValid()) {
            QTextCharFormat ink = charFormatOf(TextStyle::Note);
            ink.setForeground(swatch.color);
            cursor_.insertText(QString("■") + QChar::Nbsp, ink);
        }
        QString name = metrics.elidedText(printableText(swatch.name).simplified(), Qt::ElideRight,
                                          printableSize().width() / 4);
        cursor_.insertText(name.replace(' ', QChar::Nbsp) + "    ", charFormatOf(TextStyle::Note));
    }
    keep({first, std::min(cursor_.position(), first + textKeptTogether)});
}

void PrintedDocument::addPictures(const std::vector<Picture>& pictures) {
    QTextBlockFormat format;
    format.setTopMargin(windowLines(0.5));
    format.setNonBreakableLines(true);
    startParagraph(format, TextStyle::Body);
    keep({cursor_.position(), cursor_.position()});
    for (const Picture& picture : pictures) {
        cursor_.insertText(QChar(QChar::ObjectReplacementCharacter), pictures_.add(picture));
    }
}

void PrintedDocument::addCode(const std::vector<std::string>& lines) {
    QTextBlockFormat format = blockFormatOf(TextStyle::Code);
    format.setNonBreakableLines(true);
    TextRange listing;
    for (const std::string& line : lines) {
        startParagraph(format, TextStyle::Code);
        format.setTopMargin(0);
        listing.first = &line == &lines.front() ? cursor_.position() : listing.first;
        cursor_.insertText(toQString(line));
    }
    listing.last = cursor_.position();
    listings_.push_back(listing);
    keep(listing);
}

void PrintedDocument::addRichText(const QTextDocument& text, QFont::Weight weight) {
    startParagraph(blockFormatOf(TextStyle::Body), TextStyle::Body);
    const int first = cursor_.position();
    cursor_.insertFragment(QTextDocumentFragment(&text));
    QTextCursor added(cursor_);
    added.setPosition(first, QTextCursor::KeepAnchor);
    if (weight != QFont::Normal) {
        QTextCharFormat heavier;
        heavier.setFontWeight(weight);
        added.mergeCharFormat(heavier);
    }
    keep({first, cursor_.position()});
}

std::size_t PrintedDocument::codeColumns() {
    return static_cast<std::size_t>(printableSize().width() /
                                    QFontMetricsF(fontOf(TextStyle::Code)).horizontalAdvance('0'));
}

QSize PrintedDocument::pictureSize(int across, double lines) {
    return {static_cast<int>(printableSize().width()) / across, static_cast<int>(windowLines(lines))};
}

QByteArray PrintedDocument::toPdf(const QString& title, const std::vector<PdfAttachment>& attachments) {
    document_.documentLayout()->registerHandler(PictureObjects::objectType, &pictures_);
    document_.setPageSize(printableSize());
    keepOnOnePage(document_, kept_);
    return printToPdf(document_, title, listings_, attachments);
}

} // namespace stallscope::ui
