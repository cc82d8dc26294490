#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QLineEdit;
class QMenu;
class QPushButton;
class QStackedLayout;

namespace stallscope::ui {

class FigureTable;
class Plot;
class TextLabel;

/// Up to six designs in one table, with their step times overlaid.
class ShortlistView : public QWidget {
public:
    explicit ShortlistView(Workspace& workspace);

protected:
    bool event(QEvent* event) override;

private:
    const Shortlist& shortlist() const { return workspace_.document.shortlist().value(); }
    QPushButton* makeAddButton(const char* name);

    QWidget* makeBody();
    QBoxLayout* makeControls();
    void listActions(QMenu& menu);
    void change(const QString& description, const std::function<void(Shortlist&)>& edit);
    std::optional<std::size_t> selectedDesign() const;
    void load(std::size_t design);
    void makeBaseline(std::size_t design);
    void remove(std::size_t design);
    void rename(std::size_t design);
    void follow();
    void refresh();
    void showTable(const ShortlistTrial& trial, std::size_t workload);

    Workspace& workspace_;
    QStackedLayout* stack_;
    QBoxLayout* figures_;
    QLineEdit* question_;
    QComboBox* workload_;
    TextLabel* verdict_;
    TextLabel* details_;
    FigureTable* table_;
    Plot* plot_;
};

} // namespace stallscope::ui
