#include "ui/fabric/element_text.h"

#include "core/base/format.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <algorithm>

namespace stallscope::ui {

QString numberRange(std::uint32_t first, std::uint32_t last) {
    return first == last ? QString::number(first) : QString("%1–%2").arg(first).arg(last);
}

QString countInTier(Tier tier, std::uint32_t count) {
    if (tier == Tier::Leaf) {
        return toQString(formatCount(count, "leaf", "leaves"));
    }
    return toQString(formatCount(count, tier == Tier::Gpu ? "GPU" : tierName(tier)));
}

QStringList describeLink(const FabricModel& model, LinkId link) {
    QStringList lines{toQString(model.fabric->linkName(link) + ", " +
                                formatNumber(model.fabric->links()[link].rate.gbps, 4) + " Gb/s")};
    for (const Direction direction : {Direction::Up, Direction::Down}) {
        const ChannelLoad& load = model.loads->of(link, direction);
        const std::string figures = load.offered > 0
                                        ? formatPercent(load.offered) + " offered, busy " +
                                              formatPercent(load.utilization) + ", " +
                                              formatNumber(load.bytesPerStep / 1e6) + " MB a step"
                                        : "idle";
        lines << (direction == Direction::Up ? "up: " : "down: ") + toQString(figures);
    }
    return lines;
}

QStringList describeVertex(const FabricModel& model, VertexId vertex) {
    const Vertex& place = model.fabric->vertices()[vertex];
    QString name = toQString(model.fabric->vertexName(vertex));
    if (place.node != noId) {
        name += QString(", node %1").arg(place.node);
    }
    if (place.rail != noId) {
        name += QString(", rail %1").arg(place.rail);
    }
    if (place.pod != noId && model.layout.pods.size() > 1) {
        name += QString(", pod %1").arg(place.pod);
    }
    const auto links = model.fabric->linksAt(vertex);
    const auto overloaded = std::ranges::count_if(
        links, [&](LinkId link) { return model.loads->offered(link) > overloadThreshold; });
    return {name,
            toQString(formatCount(static_cast<double>(links.size()), "cable") + ", " +
                      formatCount(static_cast<double>(overloaded)) + " overloaded"),
            "highest offered load " + toQString(formatPercent(model.worstLoadAt(vertex)))};
}

QStringList describeTarget(const FabricModel& model, const Target& target) {
    const Fabric& fabric = *model.fabric;
    if (target.kind == Target::Kind::Link) {
        QStringList lines = describeLink(model, target.id);
        if (target.count > 1) {
            lines.prepend(toQString(formatCount(target.count, "cable")) + ". The most loaded:");
        }
        return lines;
    }
    if (target.count == 1) {
        return describeVertex(model, target.id);
    }
    return {countInTier(fabric.vertices()[target.id].tier, target.count),
            toQString(fabric.vertexName(target.id) + " to " + fabric.vertexName(target.lastVertex)),
            "Click to zoom in"};
}

} // namespace stallscope::ui
