#pragma once

#include "ui/plot/chart.h"

#include <QColor>

namespace stallscope::ui {

/// Rows of bars along a time axis.
struct LanesContent {
    struct Bar {
        int lane = 0;
        double start = 0;
        double end = 0;
        QColor color;
    };

    struct KeyEntry {
        QString name;
        QColor color;
    };

    QStringList lanes;
    std::vector<Bar> bars;
    std::vector<KeyEntry> key;
    double length = 1; ///< seconds
};

class Lanes : public Chart {
public:
    explicit Lanes(const QString& name);

    const LanesContent& content() const { return content_; }
    void setContent(LanesContent content);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void paintKey(QPainter& painter, const QRectF& area) const;
    void paintAxis(QPainter& painter, const QRectF& area) const;

    LanesContent content_;
};

} // namespace stallscope::ui
