#pragma once

#include "core/scenario/parameters/parameter.h"

#include <QWidget>

namespace stallscope::ui {

/// Labels under a slider, at as many round stops as fit.
class SliderTicks : public QWidget {
public:
    SliderTicks(const Parameter& parameter, std::span<const Value> stops);

    /// Each with the x of its stop.
    std::vector<std::pair<double, QString>> ticks() const;
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    /// Stays inside the widget.
    QRectF placeOf(double x, const QString& text) const;

    /// The round stops, each with its share of the slider's length.
    std::vector<std::pair<double, QString>> round_;
};

} // namespace stallscope::ui
