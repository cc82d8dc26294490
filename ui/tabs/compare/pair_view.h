#pragma once

#include "core/review/comparison.h"
#include "ui/plot/plot.h"
#include "ui/widgets/result_page.h"

class QPushButton;
class QStackedLayout;

namespace stallscope::ui {

class FigureTable;

class TextLabel;

/// The open scenario, B, over the pinned one, A.
class PairView : public ResultPage {
public:
    explicit PairView(Workspace& workspace);

protected:
    void refresh() override;

private:
    QWidget* makeComparison();
    QPushButton* makeButton(const char* name, const QString& text, const QString& tip,
                            const std::function<void()>& action);
    /// Why there is no comparison to show, or empty.
    QString obstacle() const;
    void showVerdict(const Comparison& comparison);
    void showTable(const Comparison& comparison);
    void showPlots(const JobResult* a, const JobResult& b);
    void present(Plot& plot, const QString& title, PlotContent content) const;

    QStackedLayout* stack_;
    TextLabel* verdict_;
    TextLabel* notes_;
    Plot* jct_;
    Plot* stepTime_;
    FigureTable* table_;
    QPushButton* back_ = nullptr;
    QPushButton* repin_ = nullptr;
};

} // namespace stallscope::ui
