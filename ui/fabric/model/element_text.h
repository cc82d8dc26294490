#pragma once

#include "ui/fabric/model/fabric_model.h"
#include "ui/fabric/scene/scene.h"

#include <QStringList>

/// The fabric's elements in words. A description's first line is its name.
namespace stallscope::ui {

/// "3" or "0–127"
QString numberRange(std::uint32_t first, std::uint32_t last);
/// "1 leaf", "4,096 GPUs"
QString countInTier(Tier tier, std::uint32_t count);
/// A fault in a word or two: "slow ×1.3", "25% rate"
QString faultTag(const FabricModel& model, const PlacedFault& fault);

/// The whole fabric in one frame of a replay.
QString describeFrame(const ReplayFrame& replay);
QStringList describeLink(const FabricModel& model, LinkId link);
QStringList describeVertex(const FabricModel& model, VertexId vertex);
QStringList describeTarget(const FabricModel& model, const Target& target);

} // namespace stallscope::ui
