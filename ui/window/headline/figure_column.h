#pragma once

#include "ui/widgets/text_label.h"

namespace stallscope::ui {

/// One figure of a headline: its name, its value in large type, and a detail.
class FigureColumn : public QWidget {
public:
    /// The value's label is named `id`.
    explicit FigureColumn(const QString& id, const QString& help = {});

    void present(const QString& name, const std::string& value, const std::string& detail);

private:
    TextLabel* name_;
    TextLabel* value_;
    TextLabel* detail_;
};

} // namespace stallscope::ui
