#include "ui/tabs/packets/replay_bar.h"

#include "core/base/format.h"
#include "ui/state/packets/replay_text.h"
#include "ui/state/qt_text.h"
#include "ui/widgets/input_widgets.h"
#include "ui/widgets/text_label.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QPushButton>
#include <QStylePainter>

namespace stallscope::ui {
namespace {

constexpr std::array replaySpeeds{0.1, 0.25, 0.5, 1.0, 2.0, 4.0};
/// Any other is a click on the fabric away.
constexpr std::size_t maxListedPorts = 200;

/// Its list gives each entry's figures. Closed, it has room for the name alone.
class SubjectBox : public ChoiceBox {
public:
    static constexpr int nameRole = Qt::UserRole + 1;

    explicit SubjectBox(const QString& name) {
        setObjectName(name);
        setAccessibleName(name);
        setMinimumContentsLength(14);
        setMaxVisibleItems(16);
    }

    void showPopup() override {
        constexpr int roomForScrollBar = 36;
        int widest = 0;
        for (int row = 0; row < count(); ++row) {
            widest = std::max(widest, fontMetrics().horizontalAdvance(itemText(row)));
        }
        view()->window()->setMinimumWidth(widest + roomForScrollBar);
        ChoiceBox::showPopup();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QStyleOptionComboBox option;
        initStyleOption(&option);
        const int room =
            style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this).width();
        option.currentText = fontMetrics().elidedText(currentIndex() < 0 ? tr("none recorded here")
                                                                         : currentData(nameRole).toString(),
                                                      Qt::ElideMiddle, room - 2);
        QStylePainter painter(this);
        painter.drawComplexControl(QStyle::CC_ComboBox, option);
        painter.drawControl(QStyle::CE_ComboBoxLabel, option);
    }
};

void addSubject(QComboBox& box, std::uint32_t id, const std::string& name, const QStringList& notes) {
    box.addItem(toQString(name) + (notes.isEmpty() ? "" : ": " + notes.join(", ")), id);
    box.setItemData(box.count() - 1, toQString(name), SubjectBox::nameRole);
}

} // namespace

ReplayBar::ReplayBar(Replay& replay)
    : replay_(replay), play_(new QPushButton), cursor_(new DragSlider(1)), time_(new TextLabel),
      ports_(new SubjectBox(tr("Port"))), flows_(new SubjectBox(tr("Flow"))) {
    play_->setObjectName("play");
    play_->setFixedWidth(fontMetrics().horizontalAdvance(tr("Pause")) + 22);
    cursor_->setObjectName("timeCursor");
    cursor_->setAccessibleName(tr("Time cursor"));
    cursor_->setToolTip(plainTooltip(tr("It skips the times at which the fabric is silent.")));
    time_->setObjectName("replayTime");
    time_->setToolTip(tr("Simulated time"));
    ports_->setToolTip(
        plainTooltip(tr("One direction of a link, the most troubled first. Or click a link.")));
    flows_->setToolTip(plainTooltip(tr("Those that cross the port come first. Or click a GPU.")));

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(6);
    row->addWidget(play_);
    row->addWidget(makeSpeedBox());
    row->addWidget(cursor_, 5);
    row->addWidget(time_);
    for (QComboBox* box : {ports_, flows_}) {
        row->addSpacing(4);
        row->addWidget(new TextLabel(box->accessibleName(), Tone::Muted));
        row->addWidget(box, 2);
    }

    connect(play_, &QPushButton::clicked, this, [&replay] { replay.setPlaying(!replay.isPlaying()); });
    connect(cursor_, &QSlider::sliderPressed, this, [&replay] { replay.setPlaying(false); });
    connect(cursor_, &QSlider::valueChanged, this, [&replay](int place) { replay.seek(place); });
    connect(ports_, &QComboBox::activated, this,
            [this] { replay_.selectPort(ports_->currentData().toUInt()); });
    connect(flows_, &QComboBox::activated, this,
            [this] { replay_.selectFlow(flows_->currentData().toUInt()); });
    connect(&replay, &Replay::moved, this, &ReplayBar::showCursor);
    connect(&replay, &Replay::checkChanged, this, &ReplayBar::showCursor);
    for (const auto signal : {&Replay::checkChanged, &Replay::subjectChanged}) {
        connect(&replay, signal, this, &ReplayBar::listPorts);
        connect(&replay, signal, this, &ReplayBar::listFlows);
    }
}

QComboBox* ReplayBar::makeSpeedBox() {
    auto* box = new ChoiceBox;
    box->setObjectName("replaySpeed");
    box->setAccessibleName(tr("Replay speed"));
    box->setToolTip(tr("Speed. At 1× the whole recording takes up to 20 s."));
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    for (const double speed : replaySpeeds) {
        box->addItem(toQString(formatNumber(speed) + "×"), speed);
    }
    box->setCurrentIndex(box->findData(1.0));
    connect(box, &QComboBox::currentIndexChanged, this,
            [this, box] { replay_.setSpeed(box->currentData().toDouble()); });
    return box;
}

void ReplayBar::showCursor() {
    if (replay_.frameCount() == 0) {
        return;
    }
    const Recording& recording = replay_.check()->recording();
    const auto count = static_cast<int>(replay_.frameCount());
    const QSignalBlocker quiet(cursor_);
    cursor_->setMaximum(count - 1);
    cursor_->setPageStep(std::max(1, count / 20));
    cursor_->setValue(static_cast<int>(replay_.cursor()));
    play_->setText(replay_.isPlaying() ? tr("Pause") : tr("Play"));
    time_->setFixedSize(fontMetrics().horizontalAdvance(formatFrameTime(recording, recording.frames.back())) +
                            4,
                        fontMetrics().height() + 2);
    time_->setText(formatFrameTime(recording, replay_.frame()));
    cursor_->setAccessibleDescription(time_->text());
}

void ReplayBar::listPorts() {
    ports_->clear();
    if (replay_.frameCount() == 0) {
        return;
    }
    const FinishedCheck& check = *replay_.check();
    for (std::size_t rank = 0; rank < check.summary.ports.size(); ++rank) {
        const PortTotals& port = check.summary.ports[rank];
        if (rank < maxListedPorts || linkOf(port.id) == linkOf(replay_.port())) {
            addSubject(*ports_, port.id, check.fabric().portName(port.id),
                       QStringList{port.deepest > 0 ? tr("up to %1").arg(formatDepth(port.deepest))
                                                    : tr("no queue")} +
                           describeEvents(port));
        }
    }
    if (ports_->findData(replay_.port()) < 0) {
        addSubject(*ports_, replay_.port(), check.fabric().portName(replay_.port()), {tr("idle")});
    }
    ports_->setCurrentIndex(ports_->findData(replay_.port()));
}

void ReplayBar::listFlows() {
    if (replay_.frameCount() == 0) {
        return;
    }
    // Were the list to reorder under the arrow keys, they would never reach its end.
    if (!replay_.followsFlow() || !flows_->hasFocus()) {
        flows_->clear();
        addFlows(true);
        flows_->insertSeparator(flows_->count());
        addFlows(false);
    }
    flows_->setCurrentIndex(replay_.flow() ? flows_->findData(*replay_.flow()) : -1);
}

void ReplayBar::addFlows(bool crossingPort) {
    const FinishedCheck& check = *replay_.check();
    const std::vector<JobResult>& jobs = check.results.packet->jobs;
    for (std::uint32_t number = 0; number < check.recording().flows.size(); ++number) {
        const RecordedFlow& flow = check.recording().flows[number];
        if (crosses(flow, replay_.port()) != crossingPort) {
            continue;
        }
        QStringList notes;
        if (jobs.size() > 1) {
            notes << toQString(jobs[flow.job].name);
        }
        if (crossingPort) {
            notes << tr("over %1").arg(toQString(check.fabric().portName(replay_.port())));
        }
        addSubject(*flows_, number,
                   check.fabric().vertexName(flow.from) + " → " + check.fabric().vertexName(flow.to), notes);
    }
}

} // namespace stallscope::ui
