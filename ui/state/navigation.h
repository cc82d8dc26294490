#pragma once

#include <QObject>
#include <optional>
#include <vector>

#include "core/lesson/view.h"

namespace stallscope::ui {

/// Words on a picture, at an element of the fabric or at a place on a chart's x axis.
struct Annotation {
    std::string element;
    std::optional<double> x;
    QString text;

    bool operator==(const Annotation&) const = default;
};

/// Lets any view bring another to the front.
class Navigation : public QObject {
    Q_OBJECT

public:
    void show(View view) { emit viewWanted(view); }
    /// One of `tabNames`. Any other name changes nothing.
    void showNamed(std::string_view name);

    /// Gives one view the whole window, as a lesson does. Unset brings the others back.
    void showAlone(std::optional<View> view);
    std::optional<View> alone() const { return alone_; }
    /// For the view that is alone.
    void annotate(std::vector<Annotation> annotations);
    std::span<const Annotation> annotations() const {
        return alone_ ? annotations_ : std::span<const Annotation>();
    }

signals:
    void viewWanted(stallscope::View view);
    void aloneChanged();
    void annotationsChanged();

private:
    std::optional<View> alone_;
    std::vector<Annotation> annotations_;
};

/// Lets `findView` find a widget that is not a whole tab.
void markAsView(QObject& widget, View view);
/// Null where no widget is marked as that view.
QWidget* findView(const QWidget& window, View view);

} // namespace stallscope::ui
