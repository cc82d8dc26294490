#include "ui/fabric/model/element_text.h"

#include "core/base/format.h"
#include "core/scenario/fault_types.h"
#include "core/study/analysis/link_recovery.h"
#include "ui/state/packets/replay_text.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <algorithm>

namespace stallscope::ui {
namespace {

QString describeLoad(const PortLoad& load, bool hasCredits) {
    const char* paused = hasCredits ? ", waits for credits" : ", paused by PFC";
    const std::string figures = load.offered > 0 ? formatPercent(load.offered) + " offered, busy " +
                                                       formatPercent(load.utilization) + ", " +
                                                       formatNumber(load.bytesPerStep / 1e6) + " MB per step"
                                                 : "idle";
    return toQString(figures) + (load.paused ? paused : "") + (load.overflows ? ", drops packets" : "");
}

QString describeSample(const ReplayFrame& replay, PortId port) {
    PortTotals own;
    own.add(replay.frame().port(port));
    QStringList figures;
    if (own.deepest > 0) {
        figures << formatDepth(own.deepest) + " queued";
    }
    if (own.sent > 0) {
        figures << toQString(formatNumber(rateInFrame(replay.check->recording(), own.sent).gbps) + " Gb/s");
    }
    figures << describeEvents(own);
    return figures.isEmpty() ? "idle" : figures.join(", ");
}

QString describeQueuesAt(const ReplayFrame& replay, std::span<const LinkId> links) {
    float deepest = 0;
    for (const LinkId link : links) {
        for (const Direction direction : {Direction::Up, Direction::Down}) {
            deepest = std::max(deepest, replay.frame().port(portOf(link, direction)).queued);
        }
    }
    return "deepest queue " + formatDepth(deepest);
}

} // namespace

QString numberRange(std::uint32_t first, std::uint32_t last) {
    return first == last ? QString::number(first) : QString("%1–%2").arg(first).arg(last);
}

QString countInTier(Tier tier, std::uint32_t count) {
    if (tier == Tier::Leaf) {
        return toQString(formatCount(count, "leaf", "leaves"));
    }
    return toQString(formatCount(count, tier == Tier::Gpu ? "GPU" : tierName(tier)));
}

QString faultTag(const FabricModel& model, const PlacedFault& fault) {
    const std::string recovery = describeRecovery(fault, *model.fabric, model.scenario);
    return toQString(typeOf(fault.spec.kind).tag(fault.spec) + (recovery.empty() ? "" : ", " + recovery));
}

QString describeFrame(const ReplayFrame& replay) {
    PortTotals all;
    double paused = 0;
    for (const PortSample& sample : replay.frame().ports) {
        all.add(sample);
        paused += sample.pausedSeconds > 0 ? 1 : 0;
    }
    all.paused = {}; // a count of ports says more than their sum
    QStringList figures{"deepest queue " + formatDepth(all.deepest)};
    if (paused > 0) {
        figures << toQString(formatCount(paused, "port") + " paused");
    }
    return "Packets at " + formatFrameTime(replay.check->recording(), replay.frame()) + ": " +
           (figures + describeEvents(all)).join(", ");
}

QStringList describeLink(const FabricModel& model, LinkId link) {
    const Link& cable = model.fabric->links()[link];
    QStringList lines{toQString(model.fabric->linkName(link) + ", " + formatNumber(cable.rate.gbps, 4) +
                                " Gb/s" +
                                (model.fabric->hasOneLatency() ? "" : ", " + formatDuration(cable.latency)))};
    if (const std::string_view lower = model.fabric->givenName(cable.lower); !lower.empty()) {
        lines << toQString("from " + std::string(lower) + " to " +
                           std::string(model.fabric->givenName(cable.upper)));
    }
    for (const Direction direction : {Direction::Up, Direction::Down}) {
        lines << (direction == Direction::Up ? "up: " : "down: ") +
                     (model.replay
                          ? describeSample(*model.replay, portOf(link, direction))
                          : describeLoad(model.loads->of(link, direction), model.scenario.transport.credits));
    }
    for (const PlacedFault& fault : *model.faults) {
        if (std::ranges::count(fault.links, link) > 0) {
            lines << toQString(faultName(fault.spec.kind)) + ": " + faultTag(model, fault);
        }
    }
    return lines;
}

QStringList describeVertex(const FabricModel& model, VertexId vertex) {
    const Vertex& place = model.fabric->vertices()[vertex];
    QString name = toQString(model.fabric->vertexName(vertex));
    if (const std::string_view given = model.fabric->givenName(vertex); !given.empty()) {
        name += (place.tier == Tier::Gpu ? " in " : ", ") + toQString(given);
    }
    if (place.node != noId) {
        name += QString(", node %1").arg(place.node);
    }
    if (place.rail != noId) {
        name += QString(", rail %1").arg(place.rail);
    }
    if (place.pod != noId && model.layout.pods.size() > 1) {
        name += QString(model.fabric->hasSites() ? ", site %1" : ", pod %1").arg(place.pod);
    }
    if (place.plane != noId) {
        name += QString(", plane ") + QChar('A' + static_cast<int>(place.plane));
    }
    if (vertex < model.jobOf.size() && model.jobOf[vertex] != FabricModel::noJob) {
        name += QString(", job %1").arg(model.jobOf[vertex] + 1);
    }
    for (const PlacedFault& fault : *model.faults) {
        if (fault.vertex == vertex || std::ranges::count(fault.gpus, vertex) > 0) {
            name += ", " + faultTag(model, fault);
        }
    }
    const auto links =
        model.fabric->linksAt(place.tier == Tier::Gpu ? model.fabric->nicOwner(vertex) : vertex);
    if (model.replay) {
        return {name, toQString(formatCount(static_cast<double>(links.size()), "cable")),
                describeQueuesAt(*model.replay, links)};
    }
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
            lines.prepend(toQString(formatCount(target.count, "cable")) +
                          (model.replay ? ". The worst:" : ". The most loaded:"));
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
