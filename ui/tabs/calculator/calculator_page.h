#pragma once

#include "core/study/analysis/calculator.h"
#include "ui/widgets/result_page.h"

#include <array>

class QGridLayout;
class QLineEdit;
class QPushButton;

namespace stallscope::ui {

class TextLabel;

/// 1 − (1 − p)^N written out. Each input follows the selected job until a number is typed over it.
class CalculatorPage : public ResultPage {
public:
    explicit CalculatorPage(Workspace& workspace);

protected:
    void refresh() override;

private:
    struct Input {
        Parameter parameter;
        QLineEdit* field = nullptr;
        bool typed = false;
    };

    void addInput(QGridLayout& grid, int row);
    /// Throws InputError for a typed value that is not allowed.
    static double read(const Input& input, double ofScenario);
    StallCalculation calculation(const JobResult* job) const;

    std::array<Input, 3> inputs_;
    QPushButton* follow_;
    QWidget* answers_;
    TextLabel* singleGpu_;
    TextLabel* cluster_;
    TextLabel* verdict_;
};

} // namespace stallscope::ui
