#pragma once

#include "ui/plot/chart.h"

#include <QColor>

#include <optional>
#include <vector>

namespace stallscope::ui {

/// A table whose second column is a bar.
struct BarListContent {
    struct Row {
        /// The first stands left of the bar, and the others right of it.
        QStringList cells;
        double from = 0;
        double to = 0;
        QColor color;
        /// Drawn as a whisker.
        std::optional<std::pair<double, double>> interval;
        QString tooltip;
        /// In bold, under a rule.
        bool isSum = false;
        bool isMuted = false;

        bool operator==(const Row&) const = default;
    };

    /// One for each cell.
    QStringList headings;
    QString barHeading;
    std::vector<Row> rows;
    bool stale = false;

    bool operator==(const BarListContent&) const = default;
};

class BarList : public Chart {
public:
    explicit BarList(const QString& name);

    const BarListContent& content() const { return content_; }
    void setContent(BarListContent content);
    /// The headings and the rows share the height evenly, up to this much each.
    static double tallestRow();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    double rowHeight() const;
    /// The first cell's, the bar's, and the other cells'.
    std::vector<double> columnWidths() const;
    void paintBar(QPainter& painter, const BarListContent::Row& row, const QRectF& place) const;

    BarListContent content_;
    /// The ends of the bars' scale.
    double low_ = 0;
    double high_ = 0;
};

} // namespace stallscope::ui
