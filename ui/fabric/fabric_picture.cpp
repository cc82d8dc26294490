#include "ui/fabric/fabric_picture.h"

#include "ui/fabric/fabric_panel.h"
#include "ui/widgets/keyboard_focus.h"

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
    const auto* panel = dynamic_cast<const FabricPanel*>(view.parentWidget());
    if (panel == nullptr) {
        return fabric;
    }
    const auto paint = [fabric, panel, &view](QPainter& painter) {
        painter.translate(view.pos());
        fabric.paint(painter);
        painter.translate(-view.pos());
        for (QWidget* part : panel->legends()) {
            if (part->isVisible()) {
                part->render(&painter, part->mapTo(panel, QPoint()), {}, {});
            }
        }
    };
    return {fabric.name, QSize(panel->width(), panel->pictureArea().bottom() + 4), paint};
}

} // namespace stallscope::ui
