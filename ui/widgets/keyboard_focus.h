#pragma once

#include <QApplication>
#include <QWidget>

namespace stallscope::ui {

/// While it lives, a widget does not have the focus, and so draws no mark of it.
class WithoutFocus {
public:
    explicit WithoutFocus(QWidget& widget) : widget_(widget), hadFocus_(widget.hasFocus()) {
        if (hadFocus_) {
            widget_.clearFocus();
        }
    }
    ~WithoutFocus() {
        if (hadFocus_) {
            widget_.setFocus();
        }
    }
    WithoutFocus(const WithoutFocus&) = delete;
    WithoutFocus& operator=(const WithoutFocus&) = delete;

private:
    QWidget& widget_;
    bool hadFocus_;
};

/// A field takes effect when it loses the focus, which a shortcut does not make it do.
inline void finishTyping() {
    if (QWidget* focused = QApplication::focusWidget()) {
        const WithoutFocus brief(*focused);
    }
}

} // namespace stallscope::ui
