#pragma once

#include "core/packet/jobs/wiring.h"
#include "core/packet/network/switches.h"
#include "core/packet/nic/senders.h"
#include "core/packet/recording.h"

namespace stallscope {

/// Reads the ports' and queue pairs' counters at the end of each frame.
class Recorder {
public:
    Recorder(const RunState& run, Ports& ports, const Switches& switches, const Senders& senders,
             const Wiring& wiring, const Forwarding& forwarding);

    /// Call `reach` before the first event at or after this time.
    Ticks frameEnd() const { return frameLength_ * (index_ + 1); }
    void reach(Ticks time);
    Recording finish();

private:
    Frame takeFrame();
    PortSample sampleOf(PortId port);
    void doubleFrameLength();

    const RunState& run_;
    Ports& ports_;
    const Switches& switches_;
    const Senders& senders_;
    Recording recording_;
    Ticks frameLength_;
    std::int64_t index_ = 0;
    std::size_t samples_ = 0;
    // At the end of the last frame, by port and by flow.
    std::vector<PortCounters> before_;
    std::vector<std::int64_t> sentBefore_;
    std::vector<const ConnectionSpec*> connections_;
};

} // namespace stallscope
