#include "ui/tabs/calculator/calculator_page.h"

#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/scenario/parameters/value_text.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text_label.h"

#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

#include <algorithm>
#include <cmath>

namespace stallscope::ui {
namespace {

enum InputIndex : std::size_t { Gpus, Operations, Loss };

Parameter inputParameter(std::string_view label, std::string_view help, ValueKind kind, Range allowed) {
    return {.key = label, .label = label, .help = help, .kind = kind, .allowed = allowed};
}

TextLabel* addFormula(QGridLayout& grid, int row, const QString& name) {
    auto* formula = new TextLabel;
    formula->setObjectName(name);
    formula->setFont(scaledFont(1.7, QFont::DemiBold));
    formula->fitInto(1);
    grid.addWidget(new TextLabel(name, Tone::Muted), row, 0);
    grid.addWidget(formula, row, 1);
    return formula;
}

} // namespace

CalculatorPage::CalculatorPage(Workspace& workspace)
    : ResultPage(workspace),
      inputs_{{{inputParameter("GPUs", "GPUs that wait for one another in each step, usually 8 to 100,000.",
                               ValueKind::Count, {1, 1e9})},
               {inputParameter(
                   "Operations per GPU",
                   "The operations that each GPU sends in a step: about 1,000 for a 1 GiB all-reduce.",
                   ValueKind::Count, {0, 1e15})},
               {inputParameter("Loss per operation",
                               "The probability of losing one operation, such as 0.1% or 1 in 1000.",
                               ValueKind::Probability, {0, 1})}}},
      follow_(new QPushButton(tr("Follow the scenario"))), answers_(new QWidget), verdict_(new TextLabel) {
    auto* fields = new QGridLayout;
    fields->setSpacing(8);
    for (int row = 0; row < std::ssize(inputs_); ++row) {
        addInput(*fields, row);
    }
    follow_->setToolTip(tr("Discard the typed values and use all three from the scenario"));
    fields->addWidget(follow_, 3, 0, 1, 2);
    fields->setRowStretch(4, 1);
    connect(follow_, &QPushButton::clicked, this, [this] {
        for (Input& input : inputs_) {
            input.typed = false;
        }
        refreshIfVisible();
    });

    auto* lines = new QGridLayout(answers_);
    lines->setContentsMargins({});
    lines->setSpacing(10);
    lines->setColumnStretch(1, 1);
    singleGpu_ = addFormula(*lines, 0, tr("One GPU"));
    cluster_ = addFormula(*lines, 1, tr("Cluster"));
    cluster_->setTone(Tone::Accent);
    verdict_->setObjectName("verdict");
    verdict_->setFont(scaledFont(1.15));
    verdict_->setAlignment(Qt::AlignLeft | Qt::AlignTop);
    verdict_->fitInto(3);
    lines->addWidget(verdict_, 2, 0, 1, 2);
    lines->setRowStretch(3, 1);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(16, 14, 16, 0);
    row->setSpacing(32);
    row->addLayout(fields);
    row->addWidget(answers_, 1);
}

void CalculatorPage::addInput(QGridLayout& grid, int row) {
    Input& input = inputs_.at(row);
    const QString name = toQString(input.parameter.label);
    input.field = new QLineEdit;
    input.field->setObjectName("calculator " + name);
    input.field->setAccessibleName(name);
    input.field->setToolTip(plainTooltip(toQString(input.parameter.help) +
                                         tr(" It follows the scenario until you type a value.")));
    input.field->setAlignment(Qt::AlignRight);
    input.field->setTextMargins(3, 0, 3, 0);
    input.field->setFixedWidth(fontMetrics().horizontalAdvance("1,000,000,000") + 20);
    connect(input.field, &QLineEdit::textEdited, this, [this, &input] {
        input.typed = true;
        refreshIfVisible();
    });
    grid.addWidget(new TextLabel(name), row, 0);
    grid.addWidget(input.field, row, 1);
}

double CalculatorPage::read(const Input& input, double ofScenario) {
    const Parameter& parameter = input.parameter;
    if (!input.typed) {
        input.field->setText(toQString(parameter.kind == ValueKind::Count ? formatNumber(ofScenario, 9)
                                                                          : formatProbability({ofScenario})));
        return ofScenario;
    }
    const Value value = parseValue({&parameter}, input.field->text().toStdString());
    Setting{&parameter}.check(value);
    return std::get<double>(value);
}

StallCalculation CalculatorPage::calculation(const JobResult* job) const {
    const Scenario& scenario = workspace().document.scenario();
    const StallCalculation own =
        job ? calculationFor(*workspace().runner.result(), workspace().selection.job())
            : StallCalculation{scenario.fabric.gpus, 0, scenario.loss.rate};
    return {static_cast<std::int64_t>(read(inputs_[Gpus], static_cast<double>(own.gpus))),
            read(inputs_[Operations], own.operationsPerGpu),
            {read(inputs_[Loss], own.loss.value)}};
}

void CalculatorPage::refresh() {
    follow_->setEnabled(std::ranges::any_of(inputs_, &Input::typed));
    answers_->setEnabled(workspace().runner.isCurrent() || std::ranges::all_of(inputs_, &Input::typed));
    try {
        const StallCalculation figures = calculation(workspace().selectedJob());
        singleGpu_->setText(toQString(figures.singleGpuFormula()));
        cluster_->setText(toQString(figures.clusterFormula()));
        verdict_->setText(toQString(figures.verdict()));
        verdict_->setTone(Tone::Normal);
    } catch (const InputError& error) {
        singleGpu_->setText("–");
        cluster_->setText("–");
        verdict_->setText(QString::fromUtf8(error.what()));
        verdict_->setTone(Tone::Error);
    }
}

} // namespace stallscope::ui
