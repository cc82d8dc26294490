#include "ui/lessons/view_pointer.h"

#include "ui/panels/fabric_panel.h"
#include "ui/panels/headline_panel.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QEvent>
#include <QPainter>
#include <QTabWidget>

namespace stallscope::ui {
namespace {

constexpr int frameWidth = 3;

/// Lies along its parent's edges and covers nothing else.
class PointingFrame : public QWidget {
public:
    explicit PointingFrame(QWidget& view) : QWidget(&view), margins_(view.contentsMargins()) {
        setObjectName("watched");
        setAttribute(Qt::WA_TransparentForMouseEvents);
        // The OpenGL view is a window of its own, and would lie over the frame.
        if (dynamic_cast<FabricPanel*>(&view) != nullptr) {
            view.setContentsMargins(margins_ + frameWidth);
        }
        view.installEventFilter(this);
        follow();
        show();
    }

    void release() {
        parentWidget()->setContentsMargins(margins_);
        delete this;
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest) {
            follow();
        }
        return false;
    }

    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter(this).fillRect(rect(), currentTheme().contrast);
    }

private:
    void follow() {
        setGeometry(parentWidget()->rect());
        setMask(QRegion(rect()) - QRegion(rect() - (QMargins() + frameWidth)));
        raise();
    }

    QMargins margins_;
};

template <typename Panel>
QWidget* findPanel(const QWidget& window) {
    const QList<QWidget*> all = window.findChildren<QWidget*>();
    const auto found =
        std::ranges::find_if(all, [](QWidget* one) { return dynamic_cast<Panel*>(one) != nullptr; });
    return found == all.end() ? nullptr : *found;
}

QWidget* bringForward(Navigation& navigation, const QWidget& window, Watched view) {
    if (view >= Watched::Barrier) {
        navigation.showNamed(
            watchedNames.at(static_cast<std::size_t>(view == Watched::Barrier ? Watched::Timeline : view)));
        return window.findChild<QTabWidget*>()->currentWidget();
    }
    navigation.show(Tab::Overview);
    if (view == Watched::Headline || view == Watched::Fabric) {
        return view == Watched::Headline ? findPanel<HeadlinePanel>(window) : findPanel<FabricPanel>(window);
    }
    constexpr std::array plots{"Stall probability", "Stalls per step", "Step time", "JCT"};
    return window.findChild<QTabWidget*>()->currentWidget()->findChild<QWidget*>(
        plots.at(static_cast<std::size_t>(view) - static_cast<std::size_t>(Watched::StallProbability)));
}

} // namespace

ViewPointer::ViewPointer(Workspace& workspace, QWidget& window, Watched view) {
    if (QWidget* target = bringForward(workspace.navigation, window, view)) {
        frame_ = new PointingFrame(*target);
    }
    auto* enlarge = window.findChild<QAction*>("enlargeLowerPane");
    if (view == Watched::Barrier) {
        enlarged_ = enlarge;
        play_ = window.findChild<QAbstractButton*>("playSteps");
        play_->setChecked(true);
    }
    if (view == Watched::Barrier || view == Watched::Fabric || view == Watched::Packets) {
        enlarge->setChecked(view == Watched::Barrier);
    }
}

ViewPointer::~ViewPointer() {
    if (frame_) {
        static_cast<PointingFrame*>(frame_.data())->release();
    }
    if (enlarged_) {
        enlarged_->setChecked(false);
    }
    if (play_) {
        play_->setChecked(false);
    }
}

QString describe(Watched view) {
    constexpr std::array names{
        "the headline",  "the fabric", "the stall probability",        "the stalls per step",
        "the step time", "the JCT",    "the ranks meet at the barrier"};
    const auto index = static_cast<std::size_t>(view);
    if (index < names.size()) {
        return QObject::tr(names.at(index));
    }
    QString tab = toQString(watchedNames.at(index)).replace('-', ' ');
    tab[0] = tab[0].toUpper();
    if (view >= Watched::Suspects) {
        return QObject::tr("Diagnose, %1").arg(tab);
    }
    return view == Watched::Packets ? QObject::tr("the replay; Ctrl+R plays it") : tab;
}

} // namespace stallscope::ui
