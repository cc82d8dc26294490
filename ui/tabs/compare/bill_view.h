#pragma once

#include "core/cost/bill.h"
#include "ui/widgets/result_page.h"

class QTreeWidgetItem;

namespace stallscope::ui {

class FigureTable;
class TextLabel;

/// The open scenario's bill of materials, whose prices and watts can be typed over.
class BillView : public ResultPage {
public:
    explicit BillView(Workspace& workspace);

protected:
    void refresh() override;

private:
    /// What a cell edits, if anything.
    std::optional<Setting> settingAt(int row, int column) const;
    void takeTyped(QTreeWidgetItem& item, int column);

    TextLabel* summary_;
    TextLabel* notes_;
    FigureTable* table_;
    Bill bill_;
    /// The scenario that the table shows. It is left alone while that stays, as a cell may be being edited.
    std::optional<Scenario> shown_;
};

} // namespace stallscope::ui
