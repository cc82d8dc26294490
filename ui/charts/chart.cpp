#include "ui/charts/chart.h"

namespace stallscope::ui {

Chart::Chart(const QString& name) {
    setAccessibleName(name);
}

} // namespace stallscope::ui
