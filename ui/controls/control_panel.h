#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QCheckBox;
class QLineEdit;

namespace stallscope::ui {

class AllSettings;
class PresetBox;
class SectionHeader;

/// The side panel: three sliders, a few pickers, and All settings with its search.
class ControlPanel : public QWidget {
public:
    explicit ControlPanel(Workspace& workspace);

    /// By their titles.
    QStringList openSections() const;
    void setOpenSections(const QStringList& titles);
    /// Puts the keyboard in the search field.
    void startSearch();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* makePickers(Workspace& workspace);
    QWidget* makeSearch();
    void refresh();

    QWidget* pickers_;
    QWidget* compactControls_ = nullptr;
    std::vector<PresetBox*> presets_;
    SectionHeader* header_;
    QLineEdit* search_;
    QCheckBox* onlyChanged_;
    AllSettings* settings_;
    QWidget* spacer_;
    bool isTall_ = false;
};

/// While All settings is closed.
int sidePanelWidth(const QWidget& widget);

} // namespace stallscope::ui
