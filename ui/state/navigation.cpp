#include "ui/state/navigation.h"

#include "ui/state/tab_names.h"

#include <algorithm>

namespace stallscope::ui {

void Navigation::show(DiagnoseView view) {
    emit viewWanted(view);
    show(Tab::Diagnose);
}

void Navigation::showNamed(std::string_view name) {
    constexpr int tabs = static_cast<int>(Tab::Measured) + 1;
    static_assert(tabNames.size() == tabs + static_cast<int>(DiagnoseView::Remedies) + 1);
    const auto index = std::ranges::find(tabNames, name) - tabNames.begin();
    if (index < tabs) {
        show(static_cast<Tab>(index));
    } else if (index < std::ssize(tabNames)) {
        show(static_cast<DiagnoseView>(index - tabs));
    }
}

} // namespace stallscope::ui
