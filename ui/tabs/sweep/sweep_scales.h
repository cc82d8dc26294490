#pragma once

#include "core/review/sweep.h"
#include "ui/plot/axis.h"

namespace stallscope::ui {

/// Where a swept parameter's values lie along an axis: by ratio, by difference, or else evenly in their
/// order.
class ValueScale {
public:
    explicit ValueScale(const SweepAxis& swept);

    /// False for choices and the like, between which nothing lies.
    bool isContinuous() const { return isContinuous_; }
    double place(std::size_t index) const { return places_[index]; }
    /// The border between the cells of `index` − 1 and `index`, from 0 to the number of values.
    double edge(std::size_t index) const;
    std::size_t nearest(double place) const;
    /// From the first edge to the last, with round ticks.
    Axis axis(const QString& title, int maxTicks) const;

private:
    std::vector<Tick> roundTicks(int maxTicks) const;

    SweepAxis swept_;
    bool isContinuous_ = false;
    bool byRatio_ = false;
    std::vector<double> places_;
};

/// Where a figure's values lie, from 0 to 1. By ratio where they span more than a factor of 30.
class FigureScale {
public:
    FigureScale(const Sweep& sweep, std::size_t figure, bool spansIntervals);

    /// Values beyond the ends count as the ends.
    double share(double value) const;
    /// Above 0 for a value over the level, by difference or by ratio as the scale goes.
    double heightOver(double value, double level) const;
    /// From 0 to 1, with a margin.
    Axis axis(int maxTicks) const;
    /// A round value that some points lie above and some below: 1% for a slowdown where it can be. Unset
    /// where all are alike.
    std::optional<double> usualContour() const;

private:
    QString tickLabel(double value, double step) const;

    const SweepFigure* figure_;
    double least_ = 0;
    double most_ = 0;
    double low_ = 0;
    double high_ = 1;
    /// Ticks are round in this: a minute or an hour for long times.
    double tickUnit_ = 1;
    bool byRatio_ = false;
};

} // namespace stallscope::ui
