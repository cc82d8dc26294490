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

/// Rich text in which each term of the glossary links to its entry's number. The text itself stays text.
QString withGlossaryLinks(const std::string& text);

} // namespace stallscope::ui
