#pragma once

#include "ui/tabs/sweep/budget_runner.h"
#include "ui/widgets/debounced_page.h"

class QComboBox;
class QLineEdit;

namespace stallscope::ui {

class BudgetBars;
class TextLabel;

/// The loss budget in every unit, and under every transport.
class BudgetPane : public DebouncedPage {
public:
    explicit BudgetPane(Workspace& workspace);

protected:
    void refresh() override;
    void work() override;
    void pause() override { runner_.pause(); }

private:
    void readTarget();
    BudgetQuestion question() const;
    void showSentence(const LossBudget& budget, bool isCurrent);

    QComboBox* figure_;
    QLineEdit* limit_;
    TextLabel* sentence_;
    BudgetBars* byUnit_ = nullptr;
    BudgetBars* perPacket_ = nullptr;
    BudgetBars* perBit_ = nullptr;
    BudgetTarget target_;
    /// Why the typed limit is refused, or empty.
    QString refusal_;
    BudgetRunner runner_;
};

} // namespace stallscope::ui
