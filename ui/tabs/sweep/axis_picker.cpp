#include "ui/tabs/sweep/axis_picker.h"

#include "core/review/setting_text.h"
#include "core/scenario/parameters/lists.h"
#include "ui/state/qt_text.h"
#include "ui/widgets/input_widgets.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QLineEdit>

namespace stallscope::ui {
namespace {

/// The parameter in every job, collective or fault that it applies to.
std::vector<Setting> settingsToSweep(const Parameter& parameter, const Scenario& scenario) {
    if (parameter.kind == ValueKind::Text || parameter.kind == ValueKind::GpuList ||
        parameter.key == "runs") {
        return {};
    }
    std::vector<Setting> settings = settingsOf(parameter, scenario);
    std::erase_if(settings, [&](const Setting& setting) { return !setting.appliesTo(scenario); });
    return settings;
}

/// In the order of the controls, with an empty entry between their sections.
QList<std::pair<QString, QString>> listSweepEntries(const Scenario& scenario) {
    QList<std::pair<QString, QString>> entries;
    for (auto section = static_cast<int>(Section::Main); section <= static_cast<int>(Section::Simulation);
         ++section) {
        if (!entries.isEmpty() && !entries.back().first.isEmpty()) {
            entries.emplace_back();
        }
        for (const Parameter& parameter : parameters()) {
            if (parameter.section == static_cast<Section>(section)) {
                for (const Setting& setting : settingsToSweep(parameter, scenario)) {
                    entries.emplace_back(toQString(setting.path()), toQString(labelOf(setting, scenario)));
                }
            }
        }
    }
    return entries;
}

} // namespace

AxisPicker::AxisPicker(const QString& name, bool mayBeNone)
    : parameter_(new ChoiceBox), values_(new QLineEdit), mayBeNone_(mayBeNone) {
    setObjectName(name);
    parameter_->setAccessibleName(name);
    parameter_->setToolTip(tr("The parameter to vary, such as the loss rate or the GPUs"));
    parameter_->setMaxVisibleItems(20);
    values_->setAccessibleName(tr("%1: values").arg(name));
    values_->setToolTip(
        plainTooltip(tr("A list, such as 1, 2, 4, or a range, such as 8..4096. With 8..4096@10 the range has "
                        "ten values. Leave it empty for the usual values.")));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addWidget(parameter_);
    column->addWidget(values_);
    setFocusProxy(parameter_);
    connect(parameter_, &QComboBox::activated, this, [this] {
        if (const std::string path = parameter_->currentData().toString().toStdString(); path != picked_) {
            pick(path);
            emit changed();
        }
    });
    connect(values_, &QLineEdit::editingFinished, this, [this] {
        if (std::exchange(typed_, values_->text()) != values_->text()) {
            emit changed();
        }
    });
}

void AxisPicker::offer(const Scenario& scenario) {
    QList<std::pair<QString, QString>> entries = listSweepEntries(scenario);
    const QString key = toQString(picked_);
    if (!key.isEmpty() && std::ranges::count(entries, key, &std::pair<QString, QString>::first) == 0) {
        entries.emplace_back(key, toQString(findSetting(picked_).parameter->label));
    }
    if (entries != entries_) {
        entries_ = entries;
        parameter_->clear();
        if (mayBeNone_) {
            parameter_->addItem(tr("None"), "");
        }
        for (const auto& [path, label] : entries) {
            path.isEmpty() ? parameter_->insertSeparator(parameter_->count())
                           : parameter_->addItem(label, path);
        }
        parameter_->view()->setMinimumWidth(parameter_->view()->sizeHintForColumn(0) + 30);
    }
    showPick();
    const bool exists = !key.isEmpty() && findSetting(picked_).existsIn(scenario);
    values_->setPlaceholderText(exists ? toQString(usualSweepValues(findSetting(picked_), scenario))
                                       : QString());
}

void AxisPicker::pick(const std::string& path) {
    picked_ = path;
    typed_.clear();
    values_->clear();
    showPick();
}

void AxisPicker::showPick() {
    parameter_->setCurrentIndex(picked_.empty() ? 0 : parameter_->findData(toQString(picked_)));
    values_->setEnabled(!picked_.empty());
}

std::optional<SweepAxis> AxisPicker::read(const Scenario& scenario, int count) const {
    if (picked_.empty()) {
        return std::nullopt;
    }
    return readSweepAxis(findSetting(picked_), typed_.toStdString(), scenario, count);
}

} // namespace stallscope::ui
