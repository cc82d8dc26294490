#include "ui/controls/preset_box.h"

#include "core/scenario/presets.h"
#include "ui/state/qt_text.h"

namespace stallscope::ui {
namespace {

/// A model gets the steps of its whole training. Another workload does not inherit those steps.
void fitSteps(JobSpec& job, const JobSpec& before) {
    const auto stepsToTrain = [](const JobSpec& own) {
        const ModelSpec& model = own.model;
        return own.workload == Workload::Model && model.tokens && model.globalBatch
                   ? std::optional(divideRoundingUp(*model.tokens, *model.globalBatch))
                   : std::nullopt;
    };
    job.steps =
        stepsToTrain(job).value_or(before.steps == stepsToTrain(before) ? JobSpec{}.steps : before.steps);
}

/// A long name gives way to the mark, which the box would otherwise cut off. Its end tells models apart.
QString markedAsChanged(const QString& name, const QComboBox& box) {
    const QString mark = QObject::tr(", changed");
    const QFontMetrics metrics = box.fontMetrics();
    const int arrowAndMargins = 2 * metrics.height();
    return metrics.elidedText(name, Qt::ElideLeft,
                              pickerWidth(box) - arrowAndMargins - metrics.horizontalAdvance(mark)) +
           mark;
}

} // namespace

PresetBox::PresetBox(Workspace& workspace, std::string_view group) : workspace_(workspace), group_(group) {
    setObjectName("presets " + toQString(group));
    for (const Preset& preset : presets()) {
        if (preset.group.key == group) {
            addItem(toQString(preset.label), toQString(preset.name));
            setItemData(count() - 1, plainTooltip(toQString(preset.help)), Qt::ToolTipRole);
            setAccessibleName(toQString(preset.group.title));
        }
    }
    setPlaceholderText(accessibleName() + "…");
    setToolTip(plainTooltip(
        tr("%1: sets several settings at once. Each entry's tooltip says which.").arg(accessibleName())));
    setMaxVisibleItems(count());
    connect(this, &QComboBox::activated, this, &PresetBox::apply);
    workspace.watchScenario(this, [this] { refresh(); });
}

bool PresetBox::hasWords(const QStringList& words) const {
    QString text = accessibleName();
    for (int item = 0; item < count(); ++item) {
        text += ' ' + itemText(item);
    }
    return containsAllWords(text, words);
}

void PresetBox::apply(int item) {
    const Preset& preset = findPreset(itemData(item).toString().toStdString());
    const std::size_t job = workspace_.selection.job();
    const Scenario& before = workspace_.document.scenario();
    Scenario after = withPreset(before, preset, job);
    if (group_ == workloadPresets) {
        fitSteps(after.jobs[job], before.jobs[job]);
    }
    workspace_.document.edit(std::move(after), itemText(item));
}

void PresetBox::refresh() {
    const Scenario& scenario = workspace_.document.scenario();
    int matched = -1;
    for (int item = 0; item < count(); ++item) {
        const Preset& preset = findPreset(itemData(item).toString().toStdString());
        matched = matchesPreset(scenario, preset, workspace_.selection.job()) ? item : matched;
    }
    if (matched < 0 && (group_ == networkPresets || group_ == workloadPresets)) {
        const std::size_t job = workspace_.selection.job();
        const Preset& nearest = nearestPreset(scenario, group_, job);
        const auto sizeIn = [&](const Scenario& own) {
            const ModelSpec& model = own.jobs[job].model;
            return std::tuple(model.layers, model.hidden, model.experts);
        };
        setPlaceholderText(sizeIn(scenario) == sizeIn(withPreset(scenario, nearest, job))
                               ? markedAsChanged(toQString(nearest.label), *this)
                               : tr("Another model"));
    }
    setCurrentIndex(matched);
}

} // namespace stallscope::ui
