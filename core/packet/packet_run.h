#pragma once

#include "core/flow/run_record.h"
#include "core/packet/packet_counts.h"

#include <string>
#include <vector>

namespace stallscope {

/// What one run on the packet engine found. Times are seconds.
enum class Ending : std::uint8_t { Finished, OutOfRetries, Cut, Deadlock, Livelock };

struct PlayedStep {
    double duration = 0;
    /// Lost packets and operations.
    double losses = 0;
};

struct PacketJobRun {
    Ending ending = Ending::Finished;
    /// Where and how it failed.
    std::string failure;
    /// Those that finished. For inference, the requests of all replicas.
    std::vector<PlayedStep> steps;
    /// By plan node, summed over those steps.
    std::vector<double> nodeTimes;
    double endTime = 0;
    TransferRecord transfers;
    PacketCounts packets;
    /// For inference: the busiest replica's arrivals × service time.
    double load = 0;
};

struct ChannelTotals {
    double bytes = 0;
    bool paused = false;
    bool overflowed = false;
};

struct PacketRun {
    std::vector<PacketJobRun> jobs;
    double duration = 0;
    /// How often a data packet crossed a link.
    double hops = 0;
    double pauseFrames = 0;
    /// Summed over ports.
    double pausedTime = 0;
    /// By channel, only for the first run.
    std::vector<ChannelTotals> channels;
};

} // namespace stallscope
