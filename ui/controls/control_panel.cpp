#include "ui/controls/control_panel.h"

#include "core/scenario/presets.h"
#include "core/study/analysis/loss_conversion.h"
#include "ui/controls/list_selector.h"
#include "ui/controls/parameter_control.h"
#include "ui/controls/preset_box.h"
#include "ui/controls/warnings_panel.h"
#include "ui/state/qt_text.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text_label.h"

#include <QAbstractButton>
#include <QPainter>
#include <QScrollArea>
#include <QScrollBar>
#include <QTimer>
#include <QVBoxLayout>

#include <algorithm>
#include <array>
#include <set>

namespace stallscope::ui {
namespace {

constexpr int sideMargin = 14;
constexpr auto headerName = "sectionHeader";

/// The question the program is about comes first. The rest keep the table's order.
constexpr std::array<std::string_view, 3> leadingKeys{"fabric.gpus", "loss.rate", "loss.per"};

struct SectionText {
    QString title;
    QString help;
};

class SectionHeader : public QAbstractButton {
public:
    explicit SectionHeader(const SectionText& section) {
        setObjectName(headerName);
        setToolTip(section.help);
        setText(section.title);
        setAccessibleName(section.title);
        setCheckable(true);
        setFocusPolicy(Qt::TabFocus);
        setFont(scaledFont(1, QFont::DemiBold));
        setFixedHeight(fontMetrics().height() + 14);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& theme = currentTheme();
        QPainter painter(this);
        // The first has the panel's own rule above it.
        painter.fillRect(0, 0, width(), y() > 0 ? 1 : 0, theme.border);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(hasFocus() ? theme.accent : theme.text, 1.6));
        painter.drawText(rect().adjusted(qRound(magnified(18)), 1, 0, 0), Qt::AlignVCenter, text());
        painter.translate(magnified(6), height() / 2.0 + 0.5);
        painter.scale(magnified(1), magnified(1));
        painter.rotate(isChecked() ? 90 : 0);
        painter.drawPolyline(QPolygonF({QPointF(-2, -4), QPointF(2, 0), QPointF(-2, 4)}));
    }
};

SectionText textOf(Section section) {
    switch (section) {
    case Section::Fabric:
        return {QObject::tr("Fabric"), QObject::tr("GPUs, nodes, switches and cables")};
    case Section::Routing:
        return {QObject::tr("Routing"), QObject::tr("Queue pairs, hashes, flowlets and cells")};
    case Section::Transport:
        return {QObject::tr("Transport"), QObject::tr("Loss recovery, packet sizes, PFC and ECN")};
    case Section::Library:
        return {QObject::tr("Collective library"),
                QObject::tr("Algorithms, protocols and channels, as in NCCL")};
    case Section::Workload:
        return {QObject::tr("Workload"), QObject::tr("Jobs, their placement, collectives and models")};
    case Section::Faults:
        return {QObject::tr("Faults"), QObject::tr("Slow GPUs, bad links and failed switches")};
    case Section::Simulation:
        return {QObject::tr("Simulation"),
                QObject::tr("The scenario's name, the seed, the runs and the price")};
    case Section::Main:
        break;
    }
    return {};
}

QWidget* makeLossConversion(const Workspace& workspace) {
    auto* label = new TextLabel({}, Tone::Muted);
    label->setObjectName("lossConversion");
    label->setFont(scaledFont(0.9));
    label->setAlignment(Qt::AlignLeft | Qt::AlignTop);
    label->fitInto(2);
    label->setToolTip(plainTooltip(QObject::tr(
        "The same loss in the other units, for full packets and operations on the longest path.")));
    workspace.watchScenario(label, [label, &workspace] {
        const Scenario& scenario = workspace.document.scenario();
        label->setText(scenario.loss.rate.value > 0
                           ? toQString(LossConversion(scenario).describeBeside(scenario.loss.per))
                           : QObject::tr("Only faults and full buffers lose packets."));
    });
    return label;
}

/// Each list's selector comes just before the first of its parameters.
QWidget* makeControls(Workspace& workspace, Section section) {
    std::vector<const Parameter*> members;
    for (const Parameter& parameter : parameters()) {
        if (parameter.section == section) {
            members.push_back(&parameter);
        }
    }
    std::ranges::stable_sort(
        members, {}, [](const Parameter* member) { return std::ranges::find(leadingKeys, member->key); });
    auto* controls = new QWidget;
    auto* column = new QVBoxLayout(controls);
    column->setContentsMargins(0, 0, 0, 10);
    column->setSpacing(7);
    std::set<std::string_view> listsSeen;
    for (const Parameter* parameter : members) {
        for (const ScenarioList& list : scenarioLists()) {
            if (list.holds(*parameter) && listsSeen.insert(list.key).second) {
                column->addWidget(new ListSelector(workspace, list));
            }
        }
        if (std::ranges::any_of(presets(),
                                [&](const Preset& preset) { return preset.group.key == parameter->key; })) {
            column->addWidget(new PresetBox(workspace, parameter->key));
        }
        column->addWidget(new ParameterControl(workspace, *parameter));
        if (parameter->key == "loss.per") {
            column->addWidget(makeLossConversion(workspace));
        }
    }
    return controls;
}

QWidget* makeRule() {
    auto* rule = new QWidget;
    rule->setFixedHeight(1);
    rule->setBackgroundRole(QPalette::Mid);
    rule->setAutoFillBackground(true);
    return rule;
}

QScrollArea* makeSections(Workspace& workspace) {
    auto* scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidgetResizable(true);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* sections = new QWidget;
    auto* column = new QVBoxLayout(sections);
    column->setContentsMargins(sideMargin, 0, sideMargin, 0);
    column->setSpacing(0);
    std::set<Section> used;
    for (const Parameter& parameter : parameters()) {
        used.insert(parameter.section);
    }
    used.erase(Section::Main);
    for (const Section section : used) {
        auto* header = new SectionHeader(textOf(section));
        QWidget* controls = makeControls(workspace, section);
        column->addWidget(header);
        column->addWidget(controls);
        controls->hide();
        if (section == Section::Faults) {
            // A fault added on the fabric shows its controls.
            QObject::connect(&workspace.selection, &Selection::faultRevealed, header,
                             [header] { header->setChecked(true); });
            const auto hideInPuzzles = [header, &document = workspace.document] {
                header->setChecked(header->isChecked() && !document.hidesFaults());
                header->setEnabled(!document.hidesFaults());
            };
            QObject::connect(&workspace.document, &Document::fileChanged, header, hideInPuzzles);
            hideInPuzzles();
        }
        QObject::connect(header, &QAbstractButton::toggled, controls, [=](bool open) {
            controls->setVisible(open);
            if (open) {
                // The scroll range grows only once the layouts have caught up.
                QTimer::singleShot(0, header, [=] { scroller->verticalScrollBar()->setValue(header->y()); });
            }
        });
    }
    column->addStretch();
    scroller->setWidget(sections);
    return scroller;
}

} // namespace

ControlPanel::ControlPanel(Workspace& workspace) {
    QWidget* mainControls = makeControls(workspace, Section::Main);
    mainControls->layout()->setContentsMargins(sideMargin, 10, sideMargin, 10);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(mainControls);
    column->addWidget(makeRule());
    column->addWidget(makeSections(workspace), 1);
    column->addWidget(new WarningsPanel(workspace));
    setFixedWidth(fontMetrics().horizontalAdvance("Core oversubscription Rail-optimized") + 2 * sideMargin +
                  44);
}

QStringList ControlPanel::openSections() const {
    QStringList titles;
    for (const auto* header : findChildren<QAbstractButton*>(headerName)) {
        if (header->isChecked()) {
            titles << header->text();
        }
    }
    return titles;
}

void ControlPanel::setOpenSections(const QStringList& titles) {
    const auto headers = findChildren<QAbstractButton*>(headerName);
    // Backwards, since the panel scrolls to the one opened last.
    // NOLINTNEXTLINE(modernize-loop-convert): clang-tidy 14 cannot parse std::views
    for (auto header = headers.rbegin(); header != headers.rend(); ++header) {
        (*header)->setChecked((*header)->isEnabled() && titles.contains((*header)->text()));
    }
}

} // namespace stallscope::ui
