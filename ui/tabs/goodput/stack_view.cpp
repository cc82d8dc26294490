#include "ui/tabs/goodput/stack_view.h"

#include "core/base/text.h"
#include "core/scenario/network_stacks.h"
#include "core/scenario/presets.h"
#include "core/transport/retransmission_timer.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text_label.h"

#include <QGridLayout>

namespace stallscope::ui {

StackView::StackView(Workspace& workspace)
    : ResultPage(workspace), summary_(new TextLabel), sourced_(new TextLabel), assumed_(new TextLabel) {
    summary_->setObjectName("stackSummary");
    sourced_->setObjectName("sourced");
    assumed_->setObjectName("assumed");
    summary_->fitInto(2);
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(12, 4, 14, 0);
    grid->setHorizontalSpacing(24);
    grid->setVerticalSpacing(4);
    grid->addWidget(summary_, 0, 0, 1, 2);
    int column = 0;
    for (const auto& [title, list] :
         {std::pair(tr("From a source"), sourced_), std::pair(tr("Assumed"), assumed_)}) {
        auto* heading = new TextLabel(title);
        heading->setFont(scaledFont(1, QFont::DemiBold));
        list->setAlignment(Qt::AlignLeft | Qt::AlignTop);
        list->fitInto(6);
        grid->addWidget(heading, 1, column);
        grid->addWidget(list, 2, column);
        grid->setColumnStretch(column++, 1);
    }
    grid->setRowStretch(3, 1);
}

void StackView::refresh() {
    const Scenario& scenario = workspace().document.scenario();
    const Preset& nearest = nearestPreset(scenario, networkPresets, 0);
    const NetworkStack& stack = networkStack(nearest.name);
    const std::string name(stack.label);
    summary_->setText(
        toQString((matchesPreset(scenario, nearest, 0) ? name : "Your settings are nearest to " + name) +
                  ": " + std::string(stack.summary) + " The scenario has " + describeTimers(scenario) + "."));
    sourced_->setText(toQString("• " + join(stack.sourced, "\n• ")));
    assumed_->setText(toQString("• " + join(stack.assumed, "\n• ")));
}

} // namespace stallscope::ui
