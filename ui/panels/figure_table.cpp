#include "ui/panels/figure_table.h"

#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QHeaderView>

namespace stallscope::ui {

FigureTable::FigureTable(const QStringList& headings) {
    setObjectName(headings.front());
    setAccessibleName(headings.front());
    setFrameShape(NoFrame);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setSelectionMode(NoSelection);
    setHeaderLabels(headings);
    setTextScale(0.95);
    header()->setStretchLastSection(false);
    header()->setSectionsMovable(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (int column = 1; column < columnCount(); ++column) {
        headerItem()->setText(column, "    " + headings[column]);
        headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
}

void FigureTable::setTextScale(double scale) {
    setFont(scaledFont(scale));
    for (int column = 0; column < columnCount(); ++column) {
        headerItem()->setFont(column, scaledFont(scale, QFont::DemiBold));
    }
}

void FigureTable::setRows(const Rows& rows) {
    while (topLevelItemCount() > std::ssize(rows)) {
        delete takeTopLevelItem(topLevelItemCount() - 1);
    }
    for (int row = 0; row < std::ssize(rows); ++row) {
        QTreeWidgetItem* item = row < topLevelItemCount() ? topLevelItem(row) : new QTreeWidgetItem(this);
        for (int column = 0; column < columnCount(); ++column) {
            const QString gap = column > 0 ? "  " : "";
            item->setText(column,
                          column < std::ssize(rows[row]) ? gap + toQString(rows[row][column]) : QString());
            item->setTextAlignment(column, (column == 0 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
        }
    }
}

} // namespace stallscope::ui
