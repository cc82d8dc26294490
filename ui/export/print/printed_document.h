#pragma once

#include "ui/export/print/pdf_pages.h"
#include "ui/export/print/picture_objects.h"
#include "ui/export/print/text_styles.h"

#include <QTextCursor>
#include <QTextDocument>

#include <string>
#include <string_view>

namespace stallscope::ui {

struct PrintedTable {
    struct Column {
        std::string title;
        Qt::AlignmentFlag alignment = Qt::AlignLeft;
    };

    /// Columns of those titles, of which all but the first `words` hold figures.
    static std::vector<Column> columnsOf(const std::vector<std::string>& titles, std::size_t words = 1);

    std::vector<Column> columns;
    /// A row may leave out its last cells.
    std::vector<std::vector<std::string>> rows;
    /// In bold, as a total is.
    std::optional<std::size_t> strongRow;
};

struct KeyFigure {
    std::string name;
    std::string value;
    std::string detail;
};

struct Swatch {
    std::string name;
    /// Invalid for a name alone.
    QColor color;
};

/// Builds a QTextDocument for A4 pages, one part under the other. Text is UTF-8 and never markup.
class PrintedDocument {
public:
    PrintedDocument();

    /// A heading stays with what follows it.
    void addText(std::string_view text, TextStyle style = TextStyle::Body);
    /// A note on what follows, which stays with it.
    void addIntroduction(std::string_view text);
    /// A paragraph that hangs on a label, such as a bullet.
    void addItem(std::string_view label, std::string_view text);
    void addTable(const PrintedTable& table);
    void addFigures(const std::vector<KeyFigure>& figures);
    void addKey(const std::vector<Swatch>& swatches);
    /// Side by side.
    void addPictures(const std::vector<Picture>& pictures);
    /// Lines of at most `codeColumns()` characters, on one page where they fit.
    void addCode(const std::vector<std::string>& lines);
    void addRichText(const QTextDocument& text, QFont::Weight weight);

    /// Puts what was added last on one page with what comes next.
    void keepWithNext() { joinsNext_ = true; }

    static std::size_t codeColumns();
    /// For `across` pictures that fill a row, with a height in lines of the window's text.
    static QSize pictureSize(int across, double lines);

    QByteArray toPdf(const QString& title, const std::vector<PdfAttachment>& attachments = {});

private:
    void startParagraph(const QTextBlockFormat& format, TextStyle style);
    QTextTable* startTable(std::size_t rows, std::size_t columns, int headerRows);
    void endTable();
    /// Keeps a range on one page, with any before it that asked for that.
    void keep(TextRange range);

    PictureObjects pictures_;
    QTextDocument document_;
    QTextCursor cursor_;
    /// True until the document's first paragraph is used.
    bool isFresh_ = true;
    bool joinsNext_ = false;

    std::vector<TextRange> kept_;
    std::vector<TextRange> listings_;
};

} // namespace stallscope::ui
