#pragma once

#include <QTreeWidget>

#include <string>
#include <vector>

namespace stallscope::ui {

/// A frameless table of names and figures, as plain text.
class FigureTable : public QTreeWidget {
public:
    using Rows = std::vector<std::vector<std::string>>;

    explicit FigureTable(const QStringList& headings);

    /// As a multiple of the application's font size.
    void setTextScale(double scale);
    /// Rewrites the rows in place, which keeps the scroll position and the keyboard's place.
    void setRows(const Rows& rows);
};

} // namespace stallscope::ui
