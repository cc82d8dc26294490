#pragma once

#include "core/imports/benchmark/calibration.h"
#include "ui/state/background_work.h"
#include "ui/widgets/result_page.h"

class QComboBox;
class QPushButton;

namespace stallscope::ui {

class Plot;
class TextLabel;

/// One table of the open nccl-tests log against the open scenario, and the calibration of one to the other.
class BenchmarkView : public ResultPage {
public:
    explicit BenchmarkView(Workspace& workspace);

    bool isSettled() const { return !work_.isBusy(); }

protected:
    void refresh() override;

private:
    void takeLog();
    void chooseTable();
    void nameCollective();
    void runTable();
    void simulate();
    void startCalibration();
    void showWords();
    const BenchmarkTable& table() const;

    Plot* plot_;
    QComboBox* tables_;
    QComboBox* collective_;
    QPushButton* calibrate_;
    TextLabel* words_;
    TextLabel* warnings_;

    /// A copy, in which the user may name a collective.
    BenchmarkLog log_;
    QString assumptions_;
    /// What the rows are of, or are being simulated for.
    std::optional<Scenario> simulated_;
    std::vector<SimulatedRow> rows_;
    std::optional<Calibration> calibration_;
    QString problem_;
    BackgroundWork work_; ///< last, so that it has stopped before the rest goes
};

} // namespace stallscope::ui
