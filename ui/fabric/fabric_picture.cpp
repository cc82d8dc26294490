#include "ui/fabric/fabric_picture.h"

#include "ui/widgets/keyboard_focus.h"

#include <QAbstractButton>
#include <QPainter>

namespace stallscope::ui {
namespace {

Scene sceneWithoutFocus(FabricView& view) {
    const WithoutFocus unmarked(view);
    view.picture();
    return view.scene();
}

} // namespace

Picture pictureOf(Scene scene, QSize size) {
    scene.clipTo(QRect({}, size));
    return {FabricView::tr("Fabric"), size, [scene = std::move(scene)](QPainter& painter) {
                painter.save();
                paintShapes(painter, scene);
                paintCaptions(painter, scene);
                painter.restore();
            }};
}

Picture pictureOf(FabricView& view) {
    Picture fabric = pictureOf(sceneWithoutFocus(view), view.size());
    const QWidget* panel = view.parentWidget();
    if (panel == nullptr) {
        return fabric;
    }
    const auto paint = [fabric, panel, &view](QPainter& painter) {
        painter.translate(view.pos());
        fabric.paint(painter);
        painter.translate(-view.pos());
        for (QWidget* part : panel->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
            if (part != &view && part->isVisible() && qobject_cast<QAbstractButton*>(part) == nullptr) {
                part->render(&painter, part->pos(), {}, {});
            }
        }
    };
    return {fabric.name, panel->size(), paint};
}

} // namespace stallscope::ui
