#pragma once

#include "core/diagnosis/step_timings.h"
#include "core/fabric/fabric.h"

namespace stallscope {

/// Readings within this factor of each other count as the same.
constexpr double sameWithin = 1.02;

/// One port's counters over one execution of a phase.
struct PortReading {
    PortId id = 0;
    /// The job's, on the wire.
    float bytes = 0;
    /// Seconds for which it sent them.
    float busy = 0;
    /// The queue pairs that cross it, where each keeps to one path.
    float flows = 0;
};

/// A flow that a switch has seen at one of its ports, by the leaves that it comes from and goes to.
struct FlowRecord {
    PortId port = 0;
    VertexId from = 0;
    VertexId to = 0;
};

/// One phase of a collective, when it meets no stall event and no other job.
struct PhaseReading {
    /// In the mean step.
    double executions = 1;
    /// Of the steps, those that have these paths. Below 1 where paths change from step to step.
    double stepShare = 1;
    Seconds duration{};
    /// What the design allows.
    Seconds idealDuration{};
    /// What NICs send over what they would if nothing went twice. At least 1.
    double resendFactor = 1;
    std::vector<PortReading> ports;
    bool isAllToAll = false;
    /// Between switches. Only looked up where flows keep to paths and a link is down, and not for an
    /// all-to-all.
    std::vector<FlowRecord> flowRecords;
    /// Seconds by rank: for which its messages are under way, and of that, waiting in its host for the NIC.
    std::vector<float> send;
    /// Unset for a rank whose NIC sends nothing.
    std::vector<std::optional<float>> inHost;
};

/// One cable's counters over the whole run, both ways.
struct LinkReading {
    LinkId link = 0;
    /// The job's.
    double packets = 0;
    /// Of those, the ones that arrived damaged.
    double errors = 0;
    double timesDown = 0;
    /// True when it is down throughout.
    bool isDown = false;
};

/// A port that other jobs use too.
struct SharedPort {
    PortId id = 0;
    /// Shares of its time.
    double ownLoad = 0;
    double otherLoad = 0;
};

/// How the operator has set up routing.
enum class PathChoice {
    Hashed,
    /// Each flow keeps to a path, and takes the uplink with the most room.
    LeastLoaded,
    Spread,
};

/// All that an operator can read off one run of a job. The diagnosis sees nothing else.
struct Observations {
    /// As cabled, with nominal rates.
    const Fabric* fabric = nullptr;
    PathChoice pathChoice = PathChoice::Hashed;
    /// On a non-blocking fabric, and what this design's links add to it.
    Seconds idealStep{};
    Seconds oversubscription{};
    StepTimings timings;
    /// True when the job ran out of retries in the end.
    bool failed = false;

    std::vector<PhaseReading> phases;
    /// Those that the job uses, and those that are down.
    std::vector<LinkReading> links;
    std::vector<SharedPort> sharedPorts;
    /// In the mean step, how long its traffic waits behind that of other jobs.
    Seconds waitBehindOthers{};
};

} // namespace stallscope
