#include "ui/controls/control_panel.h"

#include "core/scenario/presets.h"
#include "ui/controls/all_settings.h"
#include "ui/controls/parameter_control.h"
#include "ui/controls/preset_box.h"
#include "ui/controls/section_header.h"
#include "ui/controls/warnings_panel.h"
#include "ui/theme/magnification.h"
#include "ui/widgets/text_label.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>

#include <utility>

namespace stallscope::ui {
namespace {

constexpr int sideMargin = 14;
/// Enough for the compact controls, all the headings of All settings and some of their settings.
constexpr int linesOfTallPanel = 48;

ParameterControl* makeControl(Workspace& workspace, std::string_view key, ParameterControl::Style style) {
    return new ParameterControl(workspace, *findSetting(key).parameter, style);
}

QWidget* makeSliders(Workspace& workspace) {
    auto* sliders = new QWidget;
    auto* column = new QVBoxLayout(sliders);
    column->setContentsMargins(sideMargin, 10, sideMargin, 8);
    column->setSpacing(9);
    for (const char* key : {"fabric.gpus", "loss.rate", "fabric.topology"}) {
        column->addWidget(makeControl(workspace, key, ParameterControl::Style::Leading));
    }
    return sliders;
}

QWidget* makeCompactControls(Workspace& workspace) {
    auto* controls = new QWidget;
    auto* column = new QVBoxLayout(controls);
    column->setContentsMargins({});
    column->setSpacing(6);
    for (const char* key : {"loss.per", "fabric.oversubscription", "routing.scheme"}) {
        column->addWidget(makeControl(workspace, key, ParameterControl::Style::Compact));
    }
    column->addSpacing(10);
    column->addWidget(makeControl(workspace, "fabric.gpu_type", ParameterControl::Style::Compact));
    return controls;
}

QWidget* makePresetRow(PresetBox* box) {
    auto* picker = new QWidget;
    box->setFixedWidth(pickerWidth(*box));
    auto* row = new QHBoxLayout(picker);
    row->setContentsMargins({});
    row->addWidget(new TextLabel(box->accessibleName()), 1);
    row->addWidget(box);
    return picker;
}

QWidget* makeRule() {
    auto* rule = new QWidget;
    rule->setFixedHeight(1);
    rule->setBackgroundRole(QPalette::Mid);
    rule->setAutoFillBackground(true);
    return rule;
}

} // namespace

int sidePanelWidth(const QWidget& widget) {
    return widget.fontMetrics().horizontalAdvance("Core oversubscription Rail-optimized") +
           qRound(magnified(2 * sideMargin + 44));
}

ControlPanel::ControlPanel(Workspace& workspace)
    : header_(new SectionHeader(tr("All settings"), tr("Everything that the pickers set, and more"))),
      search_(new QLineEdit), onlyChanged_(new QCheckBox(tr("Changed only"))), spacer_(new QWidget) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(makeSliders(workspace));
    column->addWidget(pickers_ = makePickers(workspace));
    column->addWidget(makeRule());
    column->addWidget(makeSearch());
    column->addWidget(settings_ = new AllSettings(workspace), 1);
    column->addWidget(spacer_, 1);
    column->addWidget(new WarningsPanel(workspace));

    connect(header_, &QAbstractButton::toggled, this, [this](bool open) {
        if (!open) {
            search_->clear();
            onlyChanged_->setChecked(false);
        }
        refresh();
    });
    connect(search_, &QLineEdit::textChanged, this, [this](const QString& text) {
        header_->setChecked(header_->isChecked() || !text.isEmpty());
        refresh();
    });
    connect(onlyChanged_, &QCheckBox::toggled, this, &ControlPanel::refresh);
    // A fault added on the fabric shows its controls.
    connect(&workspace.selection, &Selection::faultRevealed, this, [this] {
        search_->clear();
        header_->setChecked(true);
    });
    const auto count = [this] {
        header_->setNote(settings_->changedCount() > 0 ? tr("%1 changed").arg(settings_->changedCount())
                                                       : QString());
    };
    workspace.watchScenario(this, count);
    connect(&workspace.document, &Document::dragEnded, this, count);
    refresh();
}

QWidget* ControlPanel::makePickers(Workspace& workspace) {
    auto* pickers = new QWidget;
    auto* column = new QVBoxLayout(pickers);
    column->setContentsMargins(sideMargin, 2, sideMargin, 12);
    column->setSpacing(6);
    column->addWidget(compactControls_ = makeCompactControls(workspace));
    for (const std::string_view group : {networkPresets, workloadPresets}) {
        column->addWidget(makePresetRow(presets_.emplace_back(new PresetBox(workspace, group))));
    }
    return pickers;
}

QWidget* ControlPanel::makeSearch() {
    search_->setObjectName("searchSettings");
    search_->setAccessibleName(tr("Search the settings"));
    search_->setPlaceholderText(tr("Search, such as timeout or PFC"));
    search_->setToolTip(tr("Searches the names, keys and descriptions of all settings (Ctrl+F)"));
    search_->setClearButtonEnabled(true);
    search_->setTextMargins(3, 0, 0, 0);
    onlyChanged_->setObjectName("changedOnly");
    onlyChanged_->setToolTip(tr("Show only the settings that differ from what the pickers choose"));
    auto* search = new QWidget;
    auto* grid = new QGridLayout(search);
    grid->setContentsMargins(sideMargin, 2, sideMargin, 4);
    grid->setVerticalSpacing(0);
    grid->addWidget(header_, 0, 0, 1, 2);
    grid->addWidget(search_, 1, 0);
    grid->addWidget(onlyChanged_, 1, 1);
    return search;
}

void ControlPanel::resizeEvent(QResizeEvent* /*event*/) {
    if (const bool isTall = height() >= linesOfTallPanel * fontMetrics().height();
        std::exchange(isTall_, isTall) != isTall) {
        refresh();
    }
}

/// In a low window or during a search, the compact controls make room for All settings, unless they match the
/// search. The presets stay, because the settings are marked by how they differ from them.
void ControlPanel::refresh() {
    const bool isOpen = header_->isChecked();
    const QStringList words = search_->text().split(' ', Qt::SkipEmptyParts);
    bool findsControl = false;
    for (QWidget* row : compactControls_->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (auto* control = dynamic_cast<ParameterControl*>(row)) {
            control->setFilter(words, false);
            findsControl = findsControl || (!words.isEmpty() && control->hasWords(words));
        }
    }
    bool showsPreset = false;
    for (const PresetBox* box : presets_) {
        const bool matches = box->hasWords(words);
        box->parentWidget()->setVisible(matches);
        showsPreset = showsPreset || matches;
    }
    const bool hasRoom = isTall_ && words.isEmpty();
    compactControls_->setHidden(isOpen && !findsControl && !hasRoom);
    pickers_->setVisible(findsControl || showsPreset);
    settings_->setFilter(words, onlyChanged_->isChecked(), findsControl || (showsPreset && !words.isEmpty()));
    settings_->setHidden(!isOpen);
    onlyChanged_->setHidden(!isOpen);
    spacer_->setHidden(isOpen);
    setFixedWidth(sidePanelWidth(*this) + (isOpen ? qRound(magnified(56)) : 0));
}

void ControlPanel::startSearch() {
    search_->setFocus();
    search_->selectAll();
}

QStringList ControlPanel::openSections() const {
    QStringList titles;
    for (const auto* button : findChildren<QAbstractButton*>()) {
        if (dynamic_cast<const SectionHeader*>(button) != nullptr && button->isChecked()) {
            titles << button->text();
        }
    }
    return titles;
}

void ControlPanel::setOpenSections(const QStringList& titles) {
    const auto buttons = findChildren<QAbstractButton*>();
    // Backwards, since the panel scrolls to the one opened last.
    std::for_each(buttons.rbegin(), buttons.rend(), [&](QAbstractButton* button) {
        if (dynamic_cast<SectionHeader*>(button) != nullptr) {
            button->setChecked(titles.contains(button->text()));
        }
    });
}

} // namespace stallscope::ui
