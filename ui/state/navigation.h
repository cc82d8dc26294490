#pragma once

#include <QObject>

#include <string_view>

namespace stallscope::ui {

/// The tabs under the fabric, in order.
enum class Tab {
    Overview,
    Timeline,
    Diagnose,
    Compare,
    Sweep,
    Packets,
    Details,
    Jobs,
    Calculator,
    SlowEvent,
    Measured
};

/// The views of the Diagnose tab, in order.
enum class DiagnoseView { Suspects, Steps, TimeLost, Remedies };

/// Lets any view bring a tab to the front.
class Navigation : public QObject {
    Q_OBJECT

public:
    void show(Tab tab) { emit tabWanted(tab); }
    void show(DiagnoseView view);
    /// One of `tabNames`. Any other name changes nothing.
    void showNamed(std::string_view name);

signals:
    void tabWanted(stallscope::ui::Tab tab);
    void viewWanted(stallscope::ui::DiagnoseView view);
};

} // namespace stallscope::ui
