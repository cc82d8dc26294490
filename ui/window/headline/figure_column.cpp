#include "ui/window/headline/figure_column.h"

#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QBoxLayout>

namespace stallscope::ui {

FigureColumn::FigureColumn(const QString& id, const QString& help)
    : name_(new TextLabel(id, Tone::Muted)), value_(new TextLabel("–")),
      detail_(new TextLabel({}, Tone::Muted)) {
    value_->setObjectName(id);
    detail_->setObjectName(id + " detail");
    value_->setFont(scaledFont(1.8, QFont::DemiBold));
    detail_->setFont(scaledFont(0.9));
    setToolTip(help.isEmpty() ? help : plainTooltip(help));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    for (TextLabel* label : {name_, value_, detail_}) {
        label->fitInto(1);
        column->addWidget(label);
    }
}

void FigureColumn::present(const QString& name, const std::string& value, const std::string& detail) {
    name_->setText(name);
    value_->setAccessibleDescription(name);
    value_->setText(toQString(value));
    detail_->setText(toQString(detail));
}

} // namespace stallscope::ui
