#pragma once

#include "ui/export/page_flow.h"
#include "ui/plot/picture.h"

#include <QColor>
#include <QFont>

#include <string>
#include <string_view>

namespace stallscope::ui {

enum class TextStyle { Title, Heading, Subheading, Lead, Body, Note, Cell, StrongCell, Figure, Code };

QFont fontOf(TextStyle style);

struct PrintedTable {
    struct Column {
        std::string title;
        Qt::AlignmentFlag alignment = Qt::AlignLeft;
    };

    std::vector<Column> columns;
    /// A row may leave out its last cells.
    std::vector<std::vector<std::string>> rows;
    bool endsWithTotal = false;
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

/// Sets text, tables and pictures as strips, one under the other. Text is UTF-8 and never markup.
class Typesetter {
public:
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

    void addStrip(Strip strip) { strips_.push_back(std::move(strip)); }
    /// Puts what was added last on one page with what comes next.
    void keepWithNext() { strips_.back().staysWithNext = true; }

    static std::size_t codeColumns();
    /// For `across` pictures that fill a row, with a height in lines of the window's text.
    static QSize pictureSize(int across, double lines);

    const std::vector<Strip>& strips() const { return strips_; }

private:
    struct Cell {
        std::string text;
        TextStyle style = TextStyle::Body;
        double left = 0;
        double width = 0;
        Qt::AlignmentFlag alignment = Qt::AlignLeft;
    };

    /// A strip for each line of the longest cell. No line is left alone on a page.
    static std::vector<Strip> setCells(const std::vector<Cell>& cells, double gapAbove);
    void append(const std::vector<Strip>& strips);

    std::vector<Strip> strips_;
};

} // namespace stallscope::ui
