#pragma once

#include <QLabel>

namespace stallscope::ui {

enum class Tone { Normal, Muted, Accent, Warning, Error };

/// A label that never reads its text as markup, since much of that text comes from users' files.
/// Disabling it dims it.
class TextLabel : public QLabel {
public:
    explicit TextLabel(const QString& text = {}, Tone tone = Tone::Normal);

    void setTone(Tone tone);
    /// Takes the width that the layout gives, and sets its text smaller where it would not fit. New text
    /// then never moves its neighbours, and is never cut.
    void fitInto(int lines);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    bool fitted_ = false;
};

} // namespace stallscope::ui
