#include "ui/fabric/fabric_view.h"

#include "ui/fabric/element_text.h"
#include "ui/fabric/projection.h"
#include "ui/fabric/scene_builder.h"
#include "ui/theme/theme.h"

#include <QEvent>
#include <QToolTip>

namespace stallscope::ui {
namespace {

/// Up to here a model takes a few milliseconds, less than handing it to a thread and drawing twice.
constexpr std::size_t mostLinksBuiltInPlace = 65536;

} // namespace

FabricView::FabricView(Workspace& workspace) : workspace_(workspace) {
    const auto source = [this]() -> const Scene& { return drawScene(); };
    canvas_ = makeOpenGlCanvas(this, source);
    if (!canvas_) {
        canvas_ = makePainterCanvas(this, source);
    }
    setMinimumSize(420, 190);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleName(tr("Fabric"));
    setAccessibleDescription(
        tr("Plus and minus zoom, left and right pan, F fits, up and down step through "
           "the busiest links, Escape clears the selection, and the menu key adds a fault."));
    connect(&workspace.selection, &Selection::elementChanged, this, &FabricView::revealSelection);
    workspace.watchResults(this, [this] { followResult(); });
}

QStringList FabricView::describeSelection() const {
    const std::string& name = workspace_.selection.element();
    if (!model_ || name.empty()) {
        return {};
    }
    if (const auto link = model_->fabric->findLink(name)) {
        return describeLink(*model_, *link);
    }
    const auto vertex = model_->fabric->findVertex(name);
    return vertex ? describeVertex(*model_, *vertex) : QStringList{};
}

void FabricView::zoomBy(double factor, double anchor) {
    if (model_) {
        camera_.zoomBy(factor, anchor, Projection::maxZoom(model_->layout, fabricArea(size()).width()));
        redraw();
    }
}

void FabricView::fit() {
    camera_ = {};
    redraw();
}

bool FabricView::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FocusIn ||
        event->type() == QEvent::FocusOut) {
        redraw();
    } else if (event->type() == QEvent::Leave) {
        QToolTip::hideText();
    }
    return QWidget::event(event);
}

void FabricView::resizeEvent(QResizeEvent* /*event*/) {
    canvas_->widget()->setGeometry(rect());
    zoomBy(1);
}

bool FabricView::modelMatchesResult() const {
    const Result* result = workspace_.runner.result().get();
    return result == nullptr ||
           (model_ && model_->fabric == result->fabric && model_->loads == result->loads);
}

bool FabricView::isStale() const {
    return !workspace_.runner.isCurrent() || !modelMatchesResult();
}

void FabricView::followResult() {
    if (!modelMatchesResult()) {
        const std::shared_ptr<const Result> result = workspace_.runner.result();
        if (result->fabric->links().size() <= mostLinksBuiltInPlace) {
            adopt(std::make_shared<FabricModel>(*result));
        } else if (!std::exchange(buildingModel_, true)) {
            modelBuilder_.replace([this, result](const std::stop_token& /*stop*/) {
                const auto model = std::make_shared<FabricModel>(*result);
                const auto deliver = [this, model] {
                    buildingModel_ = false;
                    if (!modelMatchesResult()) {
                        adopt(model);
                    }
                    followResult();
                };
                QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
            });
        }
    }
    if (isStale() != drawnStale_ || !workspace_.runner.error().isEmpty()) {
        redraw();
    }
}

void FabricView::adopt(std::shared_ptr<const FabricModel> model) {
    if (model_ && model_->fabric->gpuCount() != model->fabric->gpuCount()) {
        camera_ = {};
    }
    model_ = std::move(model);
    scene_.targets.clear(); // their ids belong to the old fabric
    zoomBy(1);
}

void FabricView::revealSelection() {
    if (model_) {
        const Fabric& fabric = *model_->fabric;
        const auto link = fabric.findLink(workspace_.selection.element());
        const auto vertex =
            link ? fabric.links()[*link].lower : fabric.findVertex(workspace_.selection.element());
        if (vertex) {
            const Row& row = model_->layout.row(fabric.vertices()[*vertex].tier);
            if (!row.shared) {
                camera_.reveal(row.positions[model_->layout.slotOf[*vertex]]);
            }
        }
    }
    redraw();
}

void FabricView::redraw() {
    if (canvas_) {
        framePending_ = true;
        canvas_->requestFrame();
        emit viewChanged();
    }
}

const Scene& FabricView::drawScene() {
    const Theme& theme = currentTheme();
    drawnStale_ = isStale();
    if (model_) {
        const std::string& selected = workspace_.selection.element();
        // A fault that cuts the fabric leaves no result, and is what one needs to see.
        const Scenario& scenario = workspace_.document.scenario();
        const bool hasFailed = !workspace_.runner.error().isEmpty();
        const std::vector<PlacedFault> asked =
            hasFailed ? placeFaults(*model_->fabric, scenario, RandomKey(scenario.seed) / 0)
                      : std::vector<PlacedFault>();
        scene_ =
            buildScene(*model_, {size(), camera_, canvas_->lineBudget(), model_->fabric->findVertex(selected),
                                 model_->fabric->findLink(selected), hasFailed ? asked : *model_->faults});
        if (drawnStale_) {
            scene_.dim();
        }
    } else {
        const QString note =
            workspace_.runner.error().isEmpty() ? tr("Building the fabric…") : tr("No fabric");
        scene_ = {theme.canvas, {}, {{rect(), note, theme.mutedText}}, {}};
    }
    if (hasFocus()) {
        scene_.shapes.push_back(Shape::box(QRectF(2, 8, 3, height() - 16), 1.5, theme.accent));
    }
    framePending_ = false;
    emit frameDrawn();
    return scene_;
}

} // namespace stallscope::ui
