#pragma once

#include <QObject>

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
    SlowEvent
};

/// Lets any view bring a tab to the front.
class Navigation : public QObject {
    Q_OBJECT

public:
    void show(Tab tab) { emit tabWanted(tab); }

signals:
    void tabWanted(stallscope::ui::Tab tab);
};

} // namespace stallscope::ui
