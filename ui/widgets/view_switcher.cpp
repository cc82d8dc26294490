#include "ui/widgets/view_switcher.h"

#include <QBoxLayout>
#include <QStackedWidget>
#include <QToolButton>

namespace stallscope::ui {

ViewSwitcher::ViewSwitcher(Workspace& workspace)
    : workspace_(workspace), pages_(new QStackedWidget), choices_(new QVBoxLayout) {
    // The pane has more width than height to spare.
    auto* buttons = new QWidget;
    buttons->setLayout(choices_);
    choices_->setContentsMargins(0, 6, 0, 0);
    choices_->setSpacing(4);
    choices_->addStretch();

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 0, 0, 0);
    row->setSpacing(4);
    row->addWidget(buttons);
    row->addWidget(pages_, 1);
    connect(&workspace.navigation, &Navigation::aloneChanged, this,
            [buttons, &workspace] { buttons->setHidden(workspace.navigation.alone().has_value()); });
}

QWidget* ViewSwitcher::addView(View view, QWidget* page, const QString& name, const QString& help) {
    const int index = pages_->addWidget(page);
    auto* button = new QToolButton;
    button->setText(name);
    button->setObjectName("view " + name);
    button->setAccessibleName(name);
    button->setToolTip(help);
    button->setSizePolicy(QSizePolicy::Minimum, QSizePolicy::Fixed);
    button->setCheckable(true);
    button->setAutoExclusive(true);
    button->setChecked(index == 0);
    choices_->insertWidget(index, button);
    connect(button, &QToolButton::clicked, this, [this, view] { workspace_.navigation.show(view); });
    connect(&workspace_.navigation, &Navigation::viewWanted, this, [=, this](View wanted) {
        if (wanted == view) {
            button->setChecked(true);
            pages_->setCurrentWidget(page);
        }
    });
    return button;
}

} // namespace stallscope::ui
