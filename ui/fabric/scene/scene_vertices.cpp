#include "ui/fabric/model/element_text.h"
#include "ui/fabric/scene/motion.h"
#include "ui/fabric/scene/scene_parts.h"
#include "ui/state/qt_text.h"
#include "ui/theme/magnification.h"
#include "ui/widgets/state_colors.h"

#include <algorithm>
#include <cmath>

namespace stallscope::ui {
namespace {

/// In pixels.
constexpr double widestSwitch = 84;
constexpr double widestColumn = 44;
constexpr double narrowestColumn = 6;
constexpr std::uint32_t tallestColumn = 8; ///< in GPUs

QRectF boxAround(const RowView& view, SlotRange group, double memberWidth) {
    return {view.x(group.first) - memberWidth / 2, view.top,
            view.x(group.last()) - view.x(group.first) + memberWidth, view.height};
}

/// Leaves a gap between groups whose members are too close together to leave one.
QRectF groupBox(const RowView& view, SlotRange group) {
    const QRectF full = boxAround(view, group, view.pitch());
    const double inset = std::min(full.width() * 0.1, 3.0);
    return full.adjusted(inset, 0, -inset, 0);
}

void addVertexBox(const SceneContext& context, const RowView& view, SlotRange group, const Shape& shape) {
    const std::optional<VertexId>& selected = context.request.selectedVertex;
    if (selected) {
        const Slot slot = context.model.layout.slotOf[*selected];
        if (group.contains(slot) && view.row->vertices[slot] == *selected) {
            for (const double ring : {4.0, 1.5}) {
                const QPointF reach(ring, 0);
                context.scene.shapes.push_back({{shape.axis.p1() - reach, shape.axis.p2() + reach},
                                                shape.thickness + 2 * ring,
                                                shape.radius + ring,
                                                ring > 2 ? context.theme.text : context.theme.canvas});
            }
        }
    }
    context.scene.shapes.push_back(shape);
    context.scene.targets.push_back({Target::Kind::Vertex, view.row->vertices[group.first], group.size(),
                                     view.row->vertices[group.last()], shape});
}

bool showsStates(const SceneContext& context) {
    return context.request.frame != nullptr && !context.request.frame->gpus.empty();
}

/// Where the fill is a state, the job's colour is a stripe down the side.
void addJobStripe(const SceneContext& context, const QRectF& cell, GpuId gpu) {
    const std::vector<std::uint8_t>& jobOf = context.model.jobOf;
    if (showsStates(context) && !jobOf.empty() && jobOf[gpu] != FabricModel::noJob) {
        const double width = std::min(cell.width() * 0.25, magnified(7));
        context.scene.shapes.push_back(
            Shape::box({cell.topLeft(), QSizeF(width + 1, cell.height())}, 0, context.theme.canvas));
        context.scene.shapes.push_back(Shape::box({cell.topLeft(), QSizeF(width, cell.height())}, 1,
                                                  context.theme.jobColor(jobOf[gpu])));
    }
}

bool hasOneJob(const SceneContext& context, const RowView& view, SlotRange group) {
    const std::vector<std::uint8_t>& jobOf = context.model.jobOf;
    const std::span<const VertexId> gpus = std::span(view.row->vertices).subspan(group.first, group.size());
    return !jobOf.empty() &&
           std::ranges::all_of(gpus, [&](GpuId gpu) { return jobOf[gpu] == jobOf[gpus.front()]; });
}

/// Under a node that has a single job, where stripes would crowd out the states.
void addJobBar(const SceneContext& context, const RowView& view, double centre, double width, GpuId gpu) {
    if (const std::uint8_t job = context.model.jobOf[gpu];
        showsStates(context) && job != FabricModel::noJob) {
        context.scene.shapes.push_back(
            Shape::box({centre - width / 2, view.bottom(), width + 0.5, magnified(jobBarHeight)}, 0,
                       context.theme.jobColor(job)));
    }
}

/// What it does now. Without a frame, its job's colour where there are several jobs, and else its NIC's load.
QColor fillOf(const SceneContext& context, GpuId gpu) {
    if (showsStates(context)) {
        const QColor fill = colorOf(context.request.frame->gpus[gpu]);
        const LinkFocus* focus = context.request.focus;
        const bool fades =
            focus != nullptr && std::ranges::none_of(focus->flows, [=](const LinkFocus::Flow& flow) {
                return flow.sender == gpu || flow.receiver == gpu;
            });
        return fades ? blend(context.theme.canvas, fill, 0.35) : fill;
    }
    if (context.model.jobOf.empty()) {
        return context.theme.loadColor(context.model.worstLoadAt(gpu));
    }
    const std::uint8_t job = context.model.jobOf[gpu];
    return job == FabricModel::noJob ? context.theme.loadColor(0) : context.theme.jobColor(job);
}

/// Zoomed in: a node's GPUs side by side, each under its own cable.
void addGpusInLine(const SceneContext& context, const RowView& view, SlotRange node) {
    const double side = std::min(view.pitch() - 3, view.height - 8);
    const bool isNumbered =
        context.metrics.horizontalAdvance(QString::number(view.row->vertices[view.inView().last()])) + 3 <=
        side;
    context.scene.shapes.push_back(
        Shape::box(boxAround(view, node, side + 8), 6, context.theme.groupBackground));
    for (Slot slot = node.first; slot < node.end; ++slot) {
        const QRectF cell(view.x(slot) - side / 2, view.top + 4, side, view.height - 8);
        const VertexId gpu = view.row->vertices[slot];
        const QColor fill = fillOf(context, gpu);
        addVertexBox(context, view, {slot, slot + 1}, Shape::box(cell, 4, fill));
        addJobStripe(context, cell, gpu);
        if (isNumbered) {
            context.captionIfRoom(cell, {QString::number(gpu)}, inkOn(fill));
        }
    }
}

/// A node as a column of GPUs, so that each row across the fabric is a rail.
void addGpusInColumn(const SceneContext& context, const RowView& view, SlotRange node) {
    const std::uint32_t largest = context.model.layout.largestNode;
    const std::uint32_t rows = std::min(largest, tallestColumn);
    const std::uint32_t columns = divideRoundingUp(largest, rows);
    const double width =
        std::min(context.model.layout.nodePitch * view.scale * 0.84, magnified(widestColumn) * columns);
    const QSizeF cell(width / columns, view.height / rows);
    const double gap = cell.height() > 9 ? 2 : 1;
    const bool isOneJob = hasOneJob(context, view, node);
    for (Slot slot = node.first; slot < node.end; ++slot) {
        const Slot column = (slot - node.first) / rows;
        const Slot row = (slot - node.first) % rows;
        const QRectF area(view.centre(node) - width / 2 + column * cell.width(),
                          view.top + row * cell.height(), cell.width() - (columns > 1 ? 1 : 0),
                          cell.height() - gap);
        const QColor fill = fillOf(context, view.row->vertices[slot]);
        addVertexBox(context, view, {slot, slot + 1}, Shape::box(area, 2, fill));
        if (!isOneJob) {
            addJobStripe(context, area, view.row->vertices[slot]);
        }
    }
    if (isOneJob) {
        addJobBar(context, view, view.centre(node), context.model.layout.nodePitch * view.scale,
                  view.row->vertices[node.first]);
    }
}

/// Each state takes its share of a block's height, with the waiting ones on top.
void addShares(const SceneContext& context, const RowView& view, SlotRange group) {
    StateCounts counts{};
    for (Slot slot = group.first; slot < group.end; ++slot) {
        ++counts[static_cast<std::size_t>(context.request.frame->gpus[view.row->vertices[slot]])];
    }
    const QRectF area = groupBox(view, group);
    addVertexBox(context, view, group, Shape::box(area, 0, colorOf(RankState::Idle)));
    double bottom = area.bottom();
    double waiting = 0;
    for (std::size_t index = 0; index < rankStates; ++index) {
        const auto state = static_cast<RankState>(index);
        const double height = area.height() * counts[index] / group.size();
        if (height > 0) {
            context.scene.shapes.push_back(Shape::box(
                {area.left(), bottom - height, area.width(), std::max(height, 1.0)}, 0, colorOf(state)));
        }
        bottom -= height;
        waiting += isWaiting(state) || state == RankState::Recovering ? counts[index] : 0;
    }
    if (waiting > 0) {
        const QString share = QString("%1%").arg(std::max(1.0, std::round(100 * waiting / group.size())));
        context.captionIfRoom({area.left(), area.top(), area.width(), context.metrics.height() + 2},
                              {share + " wait", share}, inkOn(context.theme.lossWait));
    }
    addJobStripe(context, area, view.row->vertices[group.first]);
}

/// Zoomed out: many nodes as one block, ruled like the columns it stands for.
void addGpuBlock(const SceneContext& context, const RowView& view, SlotRange group) {
    float worst = 0;
    for (const LinkLayer& layer : context.model.layers) {
        if (layer.lower == Tier::Gpu) {
            for (const Bundle& bundle : layer.from(group, view.level)) {
                worst = std::max(worst, bundle.load);
            }
        }
    }
    const QRectF area = groupBox(view, group);
    const std::vector<std::uint8_t>& jobOf = context.model.jobOf;
    addVertexBox(context, view, group,
                 Shape::box(area, 2, context.theme.loadColor(jobOf.empty() ? worst : 0)));

    // Each job takes its share of the block's height.
    std::array<Slot, FabricModel::noJob + 1> counts{};
    for (Slot slot = group.first; !jobOf.empty() && slot < group.end; ++slot) {
        ++counts[jobOf[view.row->vertices[slot]]];
    }
    QRectF band(area.topLeft(), QSizeF(area.width(), 0));
    for (std::size_t job = 0; job < FabricModel::noJob; ++job) {
        if (counts[job] > 0) {
            band = {band.bottomLeft(), QSizeF(area.width(), area.height() * counts[job] / group.size())};
            context.scene.shapes.push_back(Shape::box(band, 1, context.theme.jobColor(job)));
        }
    }
}

void addRulesBetweenRails(const SceneContext& context, const RowView& view) {
    const std::uint32_t rows = std::min(context.model.layout.largestNode, tallestColumn);
    for (std::uint32_t row = 1; row < rows; ++row) {
        const double y = std::round(view.top + view.height * row / rows) - 0.5;
        context.scene.shapes.push_back({{0, y, context.request.size.width(), y}, 1, 0, context.theme.canvas});
    }
}

/// Names nodes underneath, every second or fourth where they are close. Pods' names take precedence.
void addNodeLabels(const SceneContext& context, const RowView& view) {
    const auto nodeOf = [&](Slot slot) {
        return context.model.fabric->vertices()[view.row->vertices[slot]].node;
    };
    if (context.model.layout.pods.size() > 1 || nodeOf(view.row->size() - 1) == noId) {
        return;
    }
    const QString widest = numberRange(nodeOf(view.row->size() - 1), nodeOf(view.row->size() - 1));
    const double room = context.metrics.horizontalAdvance("nodes " + widest + "–" + widest) + 8;
    const double nodeWidth = context.model.layout.nodePitch * view.scale;
    int level = view.row->nodeLevel;
    while (level < view.row->topLevel && std::ldexp(nodeWidth, level - view.row->nodeLevel) < room * 0.9) {
        ++level;
    }
    const QRectF& area = context.projection.area();
    // Where the word does not fit before every number, only the first has it.
    const bool namesAll =
        level == view.row->nodeLevel || std::ldexp(nodeWidth, level - view.row->nodeLevel) >= room * 1.1;
    bool isFirst = true;
    for (const SlotRange group : view.row->groupsBetween((area.left() - view.origin) / view.scale,
                                                         (area.right() - view.origin) / view.scale, level)) {
        // In an imported fabric, neighbours on screen need not have neighbouring numbers.
        if (view.row->vertices[group.last()] - view.row->vertices[group.first] + 1 != group.size()) {
            continue;
        }
        QRectF label = boxAround(view, group, std::max(view.pitch(), nodeWidth / 4));
        label.moveTop(topOfNodeLabels(context));
        label.setHeight(context.metrics.height());
        const bool single = nodeOf(group.first) == nodeOf(group.last());
        const QString numbers = numberRange(nodeOf(group.first), nodeOf(group.last()));
        const QString word = single ? "node " : "nodes ";
        context.captionIfRoom(label,
                              {std::exchange(isFirst, false) || namesAll ? word + numbers : numbers, numbers},
                              context.theme.mutedText);
    }
}

} // namespace

void addSwitches(const SceneContext& context, Tier tier) {
    const RowView& view = context.projection.row(tier);
    if (view.groups.empty()) {
        return;
    }
    const auto vertexAt = [&](Slot slot) {
        return context.model.fabric->vertices()[view.row->vertices[slot]];
    };
    const bool singles = view.largestGroup() == 1;
    const auto boxOf = [&](SlotRange group) {
        return singles ? boxAround(view, group, std::min(view.pitch() * 0.82, magnified(widestSwitch)))
                       : groupBox(view, group);
    };
    // One form of label for the whole row: the longest that its highest number leaves room for.
    const Vertex highest = vertexAt(view.groups.back().last());
    const QString number = numberRange(highest.index, highest.index);
    const QString word = toQString(tierName(tier)) + ' ';
    const double room = boxOf(view.groups.front()).width() - 3;
    const auto fits = [&](const QString& text) { return context.metrics.horizontalAdvance(text) <= room; };
    const bool numbered = fits(singles ? number : number + "–" + number);
    const bool named = singles && fits(word + number + ' ');

    const auto givenName = [&](SlotRange group) {
        return toQString(context.model.fabric->givenName(view.row->vertices[group.first]));
    };
    // An imported switch is numbered from 0, which is rarely the number in its own name.
    const bool hasOwnNames = singles && std::ranges::all_of(view.groups, [&](SlotRange group) {
                                 return !givenName(group).isEmpty() && fits(givenName(group));
                             });

    for (const SlotRange group : view.groups) {
        const QRectF area = boxOf(group);
        addVertexBox(context, view, group, Shape::box(area, 4, context.theme.switchBody));
        const Vertex first = vertexAt(group.first);
        const QString numbers = numberRange(first.index, vertexAt(group.last()).index);
        if (hasOwnNames) {
            context.captionIfRoom(area, {givenName(group)}, context.theme.canvas);
        } else if (singles && first.plane != noId) {
            const QString plane(QChar('A' + static_cast<int>(first.plane)));
            const QString rail = first.rail == noId ? QString() : QString::number(first.rail);
            context.captionIfRoom(area,
                                  {rail.isEmpty() ? "plane " + plane : "rail " + rail + plane, rail + plane},
                                  context.theme.canvas);
        } else if (singles && first.rail != noId) {
            const QString rail = QString::number(first.rail);
            context.captionIfRoom(area, {"rail " + rail, "r" + rail}, context.theme.canvas);
        } else if (numbered) {
            context.captionIfRoom(area, {named ? word + numbers : numbers}, context.theme.canvas);
        } else if (!singles) {
            context.captionIfRoom(area, {QString("×%1").arg(group.size())}, context.theme.canvas);
        }
    }
}

/// A bar under the nodes that share NVLink, where there is room to tell the domains apart.
void addScaleUpDomains(const SceneContext& context) {
    const RowView& view = context.projection.row(Tier::Gpu);
    const auto size = static_cast<GpuId>(context.model.scenario.fabric.gpusInDomain());
    if (size <= context.model.layout.largestNode || view.groups.empty() ||
        size * view.pitch() < narrowestColumn) {
        return;
    }
    const std::vector<Slot>& slotOf = context.model.layout.slotOf;
    const SlotRange inView = view.inView();
    for (GpuId first = view.row->vertices[inView.first] / size * size;
         first <= view.row->vertices[inView.last()]; first += size) {
        const GpuId last = std::min(first + size, view.row->size()) - 1;
        const double y = view.bottom() + 2;
        context.scene.shapes.push_back(
            {{view.x(slotOf[first]) + 1, y, view.x(slotOf[last]) - 1, y}, 3, 1.5, context.theme.text});
    }
}

bool drawsBlocks(const SceneContext& context) {
    const RowView& view = context.projection.row(Tier::Gpu);
    const FabricLayout& layout = context.model.layout;
    return view.level > 0 &&
           layout.nodePitch * view.scale / divideRoundingUp(layout.largestNode, tallestColumn) <
               narrowestColumn;
}

bool drawsShares(const SceneContext& context) {
    return drawsBlocks(context) && showsStates(context);
}

void addGpus(const SceneContext& context) {
    const RowView& view = context.projection.row(Tier::Gpu);
    if (drawsShares(context)) {
        for (const SlotRange group : view.groups) {
            addShares(context, view, group);
        }
    } else if (drawsBlocks(context)) {
        for (const SlotRange group : view.groups) {
            addGpuBlock(context, view, group);
        }
        addRulesBetweenRails(context, view);
    } else {
        for (Slot slot = view.inView().first; slot < view.inView().end;) {
            const SlotRange node = view.row->groupOf(slot, view.row->nodeLevel);
            (view.level == 0 ? addGpusInLine : addGpusInColumn)(context, view, node);
            slot = node.end;
        }
    }
    if (!view.groups.empty()) {
        addNodeLabels(context, view);
    }
}

} // namespace stallscope::ui
