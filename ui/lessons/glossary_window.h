#pragma once

#include <QDialog>

class QLineEdit;
class QTextBrowser;

namespace stallscope::ui {

/// All terms with their meanings, and a search. It blocks nothing.
class GlossaryWindow : public QDialog {
public:
    /// Opens the one that belongs to the widget's window, with those entries first.
    static void showFor(const QWidget& widget, const std::vector<std::size_t>& first = {});

private:
    explicit GlossaryWindow(QWidget* window);

    void refresh();

    QLineEdit* search_;
    QTextBrowser* entries_;
    std::vector<std::size_t> first_;
};

} // namespace stallscope::ui
