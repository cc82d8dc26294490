#pragma once

#include <QObject>

#include "core/lesson/view.h"

namespace stallscope::ui {

/// Lets any view bring another to the front.
class Navigation : public QObject {
    Q_OBJECT

public:
    void show(View view) { emit viewWanted(view); }
    /// One of `tabNames`. Any other name changes nothing.
    void showNamed(std::string_view name);

signals:
    void viewWanted(stallscope::View view);
};

/// Lets `findView` find a widget that is not a whole tab.
void markAsView(QObject& widget, View view);
/// Null where no widget is marked as that view.
QWidget* findView(const QWidget& window, View view);

} // namespace stallscope::ui
