#pragma once

#include "core/review/loss_budget.h"
#include "ui/plot/chart.h"

namespace stallscope::ui {

struct BudgetBar {
    QString label;
    /// Unset while it is searched.
    std::optional<TolerableLoss> loss;
    /// True for the scenario's own unit or transport.
    bool isOwn = false;
};

/// Loss rates as bars on a logarithmic axis. A click or Enter chooses one.
class BudgetBars : public Chart {
public:
    BudgetBars(const QString& name, std::function<void(const TolerableLoss&)> choose);

    void setBars(const QString& title, std::vector<BudgetBar> bars, bool stale);
    QRectF rowOf(std::size_t bar) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool event(QEvent* event) override;

private:
    void pointTo(std::optional<std::size_t> bar);
    bool canChoose() const;
    void choosePointed();
    /// The exponents at the axis's ends.
    std::pair<int, int> decades() const;
    void paintAxis(QPainter& painter) const;
    void paintBar(QPainter& painter, std::size_t index) const;
    double xOfRate(double rate) const;

    std::function<void(const TolerableLoss&)> choose_;
    QString title_;
    std::vector<BudgetBar> bars_;
    bool isStale_ = false;
    std::optional<std::size_t> pointed_;
};

} // namespace stallscope::ui
