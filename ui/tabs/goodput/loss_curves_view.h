#pragma once

#include "core/review/loss_curves.h"
#include "ui/state/latest_answer.h"
#include "ui/widgets/debounced_page.h"

class QComboBox;
class QLineEdit;

namespace stallscope::ui {

class BarList;
class Plot;
class TextLabel;

/// Goodput against loss, with a curve and a budget for each network stack.
class LossCurvesView : public DebouncedPage {
public:
    explicit LossCurvesView(Workspace& workspace);

    bool isSettled() const { return !isWaiting() && !curves_.isBusy(); }

protected:
    void refresh() override;
    void resizeEvent(QResizeEvent* event) override;
    void work() override;
    void pause() override { curves_.pause(); }

private:
    struct Question {
        Scenario scenario;
        std::size_t job = 0;
        std::optional<LossUnit> unit;
        double maxSlowdown = 0;

        bool operator==(const Question&) const = default;
    };

    void readTarget();
    Question question() const;
    void loadRate(double exponent);

    QComboBox* unit_;
    QLineEdit* limit_;
    TextLabel* sentence_;
    Plot* plot_;
    BarList* budgets_;
    double maxSlowdown_ = CurveOptions{}.maxSlowdown;
    /// Why the typed limit is refused, or empty.
    QString refusal_;
    LatestAnswer<Question, LossCurves> curves_;
};

} // namespace stallscope::ui
