#include "ui/fabric/fabric_view.h"
#include "ui/fabric/fault_menu.h"
#include "ui/fabric/model/element_text.h"
#include "ui/fabric/scene/scene_builder.h"
#include "ui/state/qt_text.h"

#include <QApplication>
#include <QContextMenuEvent>
#include <QMouseEvent>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace stallscope::ui {
namespace {

constexpr double wheelNotch = 120;
constexpr double zoomPerNotch = 1.4;
constexpr double panPerStep = 0.1;
constexpr std::size_t maxCongestedLinks = 10;

} // namespace

void FabricView::wheelEvent(QWheelEvent* event) {
    QToolTip::hideText();
    panBy(-event->angleDelta().x() / wheelNotch * panPerStep);
    zoomBy(std::pow(zoomPerNotch, event->angleDelta().y() / wheelNotch), anchorAt(event->position()));
}

void FabricView::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) {
        pressedAt_ = event->position();
    }
}

void FabricView::mouseMoveEvent(QMouseEvent* event) {
    if (!pressedAt_) {
        hover(event->position());
        return;
    }
    const double moved = event->position().x() - pressedAt_->x();
    if (panning_ || std::abs(moved) >= QApplication::startDragDistance()) {
        panning_ = true;
        pressedAt_ = event->position();
        setCursor(Qt::ClosedHandCursor);
        panBy(-moved / fabricArea(size()).width());
    }
}

void FabricView::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) {
        return;
    }
    if (pressedAt_ && !panning_) {
        click(event->position());
    }
    pressedAt_.reset();
    panning_ = false;
    unsetCursor();
}

void FabricView::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        return zoomBy(2);
    case Qt::Key_Minus:
        return zoomBy(0.5);
    case Qt::Key_Home:
    case Qt::Key_F:
        return fit();
    case Qt::Key_Left:
        return panBy(-panPerStep);
    case Qt::Key_Right:
        return panBy(panPerStep);
    case Qt::Key_Up:
        return selectNextHotLink(-1);
    case Qt::Key_Down:
        return selectNextHotLink(1);
    case Qt::Key_Escape:
        return workspace_.selection.selectElement({});
    default:
        return QWidget::keyPressEvent(event);
    }
}

void FabricView::contextMenuEvent(QContextMenuEvent* event) {
    QToolTip::hideText();
    if (event->reason() == QContextMenuEvent::Mouse) {
        const Target* target = targetAt(event->pos());
        std::string name;
        if (target != nullptr) {
            name = target->kind == Target::Kind::Link ? model_->fabric->linkName(target->id)
                                                      : model_->fabric->vertexName(target->id);
        }
        workspace_.selection.selectElement(name);
    }
    if (workspace_.document.hidesFaults()) {
        return;
    }
    auto* menu = new FaultMenu(workspace_, workspace_.selection.element(), this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->popup(event->globalPos());
}

double FabricView::anchorAt(QPointF point) const {
    const QRectF area = fabricArea(size());
    return std::clamp((point.x() - area.left()) / area.width(), 0.0, 1.0);
}

const Target* FabricView::targetAt(QPointF point) const {
    return showsRanks_ || point.x() >= fabricArea(size()).left() ? scene_.targetAt(point) : nullptr;
}

void FabricView::panBy(double share) {
    camera_.panBy(share);
    redraw();
}

void FabricView::hover(QPointF point) {
    const Target* target = isStale() ? nullptr : targetAt(point);
    if (target == nullptr) {
        unsetCursor();
        QToolTip::hideText();
        return;
    }
    setCursor(Qt::PointingHandCursor);
    QToolTip::showText(mapToGlobal(point.toPoint()), figuresTooltip(describeTarget(*model_, *target)), this);
}

void FabricView::click(QPointF point) {
    const Target* target = targetAt(point);
    if (target == nullptr) {
        workspace_.selection.selectElement({});
    } else if (target->kind == Target::Kind::Link) {
        workspace_.selection.selectElement(model_->fabric->linkName(target->id));
    } else if (target->count == 1) {
        workspace_.selection.selectElement(model_->fabric->vertexName(target->id));
    } else if (!showsRanks_) {
        zoomBy(4, anchorAt(point));
    }
}

std::vector<LinkId> FabricView::hotLinks() const {
    if (workspace_.replay.frameCount() == 0) {
        return wantedResult()->hotLinks;
    }
    std::vector<LinkId> links;
    for (const PortTotals& port : workspace_.replay.check()->summary.ports) {
        if (links.size() < maxCongestedLinks && std::ranges::count(links, linkOf(port.id)) == 0) {
            links.push_back(linkOf(port.id));
        }
    }
    return links;
}

void FabricView::selectNextHotLink(int step) {
    const std::shared_ptr<const Result> result = wantedResult();
    const std::vector<LinkId> links = result ? hotLinks() : std::vector<LinkId>();
    if (links.empty()) {
        return;
    }
    const LinkId selected = result->fabric->findLink(workspace_.selection.element()).value_or(noId);
    const auto found = std::ranges::find(links, selected);
    const auto next =
        found == links.end() ? 0 : (found - links.begin() + step + std::ssize(links)) % std::ssize(links);
    workspace_.selection.selectElement(result->fabric->linkName(links[next]));
}

} // namespace stallscope::ui
