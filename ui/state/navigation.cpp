#include "ui/state/navigation.h"

#include <QVariant>
#include <QWidget>

#include <algorithm>

namespace stallscope::ui {
namespace {

constexpr auto viewProperty = "view";

} // namespace

void Navigation::showNamed(std::string_view name) {
    if (const auto found = std::ranges::find(tabNames, name); found != tabNames.end()) {
        show(static_cast<View>(found - tabNames.begin()));
    }
}

void Navigation::showAlone(std::optional<View> view) {
    const bool isNew = std::exchange(alone_, view) != view;
    if (view) {
        show(*view);
    }
    if (isNew) {
        emit aloneChanged();
        emit annotationsChanged();
    }
}

void Navigation::annotate(std::vector<Annotation> annotations) {
    if (annotations != annotations_) {
        annotations_ = std::move(annotations);
        emit annotationsChanged();
    }
}

void markAsView(QObject& widget, View view) {
    widget.setProperty(viewProperty, static_cast<int>(view));
}

QWidget* findView(const QWidget& window, View view) {
    for (QWidget* widget : window.findChildren<QWidget*>()) {
        if (widget->property(viewProperty) == static_cast<int>(view)) {
            return widget;
        }
    }
    return nullptr;
}

} // namespace stallscope::ui
