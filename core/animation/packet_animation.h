#pragma once

#include "core/animation/fabric_frame.h"
#include "core/animation/time_warp.h"
#include "core/fabric/fabric.h"
#include "core/packet/recording.h"

namespace stallscope {

/// Plays each frame of a recording for equally long, and skips the times at which the fabric is silent. The
/// recording has at least one frame.
TimeWarp warpOf(const Recording& recording);
/// The position at which a frame, by its place in `Recording::frames`, is half played. And the other way.
Seconds positionOfFrame(const Recording& recording, std::size_t place);
std::size_t frameAtPosition(const Recording& recording, Seconds position);

/// The traffic and the queue at every port.
FabricFrame frameAt(const Recording& recording, const Fabric& fabric, Seconds position);

} // namespace stallscope
