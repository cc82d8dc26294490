#include "ui/controls/list_selector.h"

#include "core/fabric/faults.h"
#include "ui/state/qt_text.h"
#include "ui/widgets/input_widgets.h"

#include <QHBoxLayout>
#include <QToolButton>

#include <algorithm>

namespace stallscope::ui {
namespace {

/// "jobs.#.collectives" holds each "collective".
QString nounFor(const ScenarioList& list) {
    return toQString(list.key).section('.', -1).chopped(1);
}

/// Copies one element over another, with the lists inside it.
void copyElement(Scenario& scenario, const ScenarioList& list, Indices from, Indices to) {
    for (const Parameter& parameter : parameters()) {
        const auto depth = static_cast<std::size_t>(std::ranges::count(parameter.key, '#'));
        if (list.holds(parameter) && depth == list.depth() + 1) {
            Setting{&parameter, to}.assign(scenario, Setting{&parameter, from}.valueIn(scenario));
        }
    }
    for (const ScenarioList& inner : scenarioLists()) {
        if (inner.depth() == list.depth() + 1 && inner.key.starts_with(list.key)) {
            inner.resize(scenario, to, inner.size(scenario, from));
            for (std::size_t index = 0; index < inner.size(scenario, from); ++index) {
                from.at(inner.depth()) = to.at(inner.depth()) = index;
                copyElement(scenario, inner, from, to);
            }
        }
    }
}

QString titleOfElement(const Scenario& scenario, const ScenarioList& list, std::size_t element) {
    if (list.key == "faults") {
        return ": " + toQString(faultName(scenario.faults[element].kind));
    }
    return list.key == "jobs" && !scenario.jobs[element].name.empty()
               ? ": " + toQString(scenario.jobs[element].name)
               : QString();
}

QToolButton* makeButton(const QString& symbol, const QString& name) {
    auto* button = new QToolButton;
    button->setText(symbol);
    button->setAccessibleName(name);
    button->setToolTip(name);
    button->setFixedWidth(button->fontMetrics().height() + 13);
    return button;
}

} // namespace

ListSelector::ListSelector(Workspace& workspace, const ScenarioList& list)
    : workspace_(workspace), list_(list), noun_(nounFor(list)), elements_(new ChoiceBox),
      add_(makeButton("+", tr("Add a %1").arg(noun_))),
      remove_(makeButton("−", tr("Remove this %1").arg(noun_))) {
    setObjectName(toQString(list.key));
    elements_->setAccessibleName(tr("Selected %1").arg(noun_));
    elements_->setToolTip(tr("The %1 that the controls below edit").arg(noun_));
    elements_->setPlaceholderText(tr("No %1").arg(noun_));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 4, 0, 0);
    row->setSpacing(4);
    row->addWidget(elements_, 1);
    row->addWidget(add_);
    row->addWidget(remove_);
    connect(elements_, &QComboBox::activated, this, [this](int element) { select(element); });
    connect(add_, &QToolButton::clicked, this, &ListSelector::add);
    connect(remove_, &QToolButton::clicked, this, &ListSelector::remove);
    workspace.watchScenario(this, [this] { refresh(); });
}

std::size_t ListSelector::count() const {
    return list_.size(workspace_.document.scenario(), workspace_.selection.indicesFor(list_.key));
}

void ListSelector::select(std::size_t element) {
    Indices indices = workspace_.selection.indicesFor(list_.key);
    indices.at(list_.depth()) = element;
    std::fill(indices.begin() + static_cast<std::ptrdiff_t>(list_.depth()) + 1, indices.end(), 0);
    workspace_.selection.select(list_.key, indices);
}

void ListSelector::add() {
    Scenario scenario = workspace_.document.scenario();
    list_.resize(scenario, workspace_.selection.indicesFor(list_.key), count() + 1);
    workspace_.document.edit(std::move(scenario), tr("Add %1").arg(noun_));
    select(count() - 1);
}

void ListSelector::remove() {
    Scenario scenario = workspace_.document.scenario();
    Indices to = workspace_.selection.indicesFor(list_.key);
    for (Indices from = to; ++from.at(list_.depth()) < count(); to = from) {
        copyElement(scenario, list_, from, to);
    }
    list_.resize(scenario, to, count() - 1);
    workspace_.document.edit(std::move(scenario), tr("Remove %1").arg(noun_));
}

void ListSelector::refresh() {
    const Scenario& scenario = workspace_.document.scenario();
    const bool isUnused =
        list_.depth() > 0 &&
        scenario.jobs[std::min(workspace_.selection.job(), scenario.jobs.size() - 1)].workload !=
            Workload::Collectives;
    if (isUnused || parentWidget() != nullptr) {
        setHidden(isUnused);
    }
    while (static_cast<std::size_t>(elements_->count()) > count()) {
        elements_->removeItem(elements_->count() - 1);
    }
    for (int element = 0; static_cast<std::size_t>(element) < count(); ++element) {
        QString text = tr("%1 %2 of %3").arg(noun_).arg(element + 1).arg(count());
        text[0] = text[0].toUpper();
        text += titleOfElement(scenario, list_, element);
        if (element == elements_->count()) {
            elements_->addItem(text);
        } else {
            elements_->setItemText(element, text);
        }
    }
    elements_->setCurrentIndex(
        static_cast<int>(workspace_.selection.indicesFor(list_.key).at(list_.depth())));
    add_->setEnabled(count() < list_.most);
    remove_->setEnabled(count() > list_.least);
}

} // namespace stallscope::ui
