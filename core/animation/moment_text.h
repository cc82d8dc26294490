#pragma once

#include "core/animation/fabric_frame.h"

namespace stallscope {

/// "computing", "waiting for lost packets"
std::string_view labelOf(RankState state);

/// Who does what, state by state: "12 communicating", "244 waiting for gpu97’s lost packet"
std::vector<std::pair<RankState, std::string>> describeMoment(const FabricFrame& frame,
                                                              const StepTrace& trace);

/// What loss does to the whole step: "254 losses add 3.2 ms to this step of 33.4 ms."
std::string describeLossCost(const StepTrace& trace);

/// A loss that has happened, in two lines: "Lost here: gpu97 → gpu105", "Timeout in 600 µs · 244 GPUs wait"
std::string describeLoss(const FrameLoss& loss);

} // namespace stallscope
