#pragma once

#include "ui/tabs/sweep/sweep_picture.h"
#include "ui/tabs/sweep/sweep_runner.h"
#include "ui/widgets/debounced_page.h"

class QComboBox;
class QLineEdit;
class QPushButton;

namespace stallscope::ui {

class AxisPicker;
class SweepChart;
class TextLabel;

/// What to sweep, and the sweep as curves or as a map.
class SweepPane : public DebouncedPage {
public:
    explicit SweepPane(Workspace& workspace);

    /// The runs and the save button, for the page to place where it has room.
    QWidget* extras() const { return extras_; }
    void drawAs(SweepStyle style);
    /// With the usual values of both.
    void pickGpusAgainstLoss();
    /// The points so far, as CSV. The old file stays whole unless the new one is complete.
    void saveTo(const QString& path);

protected:
    void refresh() override;
    void work() override;
    void pause() override { runner_.pause(); }

private:
    QWidget* makeForm();
    void arrangeExtras();
    /// The scenario that is swept. It stays while the open one only moves along the swept parameters.
    const Scenario& sweptScenario() const;
    /// Throws InputError for what cannot be swept.
    SweepPlan readPlan() const;
    /// Says so in the status line when the field cannot be read.
    std::optional<double> readContour();
    std::optional<std::size_t> loadedPoint(const SweepPlan& plan) const;
    void showSweep(const SweepPlan& plan);
    void showStatus(const QString& text, bool isProblem);
    void load(std::size_t point);

    SweepStyle style_ = SweepStyle::Curves;
    AxisPicker* first_;
    AxisPicker* second_;
    TextLabel* secondLabel_;
    QComboBox* figure_;
    TextLabel* contourLabel_;
    QLineEdit* contour_;
    QComboBox* runs_;
    QPushButton* save_;
    QWidget* extras_;
    TextLabel* status_;
    SweepChart* chart_;
    /// Of the plan being simulated.
    QString warning_;
    SweepRunner runner_;
};

} // namespace stallscope::ui
