#pragma once

#include "core/lesson/lesson.h"

#include <QLabel>
#include <memory>

class QTextDocument;

namespace stallscope::ui {

/// A text of a lesson, with its images no wider than `width`. Markdown's raw HTML stays text, and only the
/// lesson's own images show.
std::unique_ptr<QTextDocument> documentOf(const std::string& text, const Lesson& lesson, double width,
                                          double pixelRatio = 4);

/// Shows such a text, with each term of the glossary as a link to its entry.
class ProseLabel : public QLabel {
public:
    explicit ProseLabel(const QString& name);

    /// It hides while the text is empty.
    void setProse(const std::string& text, const Lesson& lesson);

private:
    std::optional<std::string> source_;
};

} // namespace stallscope::ui
