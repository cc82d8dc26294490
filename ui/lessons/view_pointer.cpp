#include "ui/lessons/view_pointer.h"

#include "ui/fabric/fabric_panel.h"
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

} // namespace

ViewPointer::ViewPointer(Workspace& workspace, QWidget& window, View view) {
    workspace.navigation.show(view);
    QWidget* marked = findView(window, view);
    frame_ =
        new PointingFrame(marked != nullptr ? *marked : *window.findChild<QTabWidget*>()->currentWidget());
    auto* enlarge = window.findChild<QAction*>("enlargeLowerPane");
    if (view == View::Barrier) {
        enlarged_ = enlarge;
        play_ = window.findChild<QAbstractButton*>("playSteps");
        play_->setChecked(true);
    }
    if (view == View::Barrier || view == View::Fabric || view == View::Packets) {
        enlarge->setChecked(view == View::Barrier);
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

QString describe(View view) {
    constexpr std::array names{
        "the headline",  "the fabric", "the stall probability",        "the stalls per step",
        "the step time", "the JCT",    "the ranks meet at the barrier"};

    if (view >= View::Headline) {
        return QObject::tr(
            names.at(static_cast<std::size_t>(view) - static_cast<std::size_t>(View::Headline)));
    }
    QString tab = toQString(nameOf(view)).replace('-', ' ');
    tab[0] = tab[0].toUpper();
    if (isDiagnosePage(view)) {
        return QObject::tr("Diagnose, %1").arg(tab);
    }
    return view == View::Packets ? QObject::tr("the replay; Ctrl+R plays it") : tab;
}

} // namespace stallscope::ui
