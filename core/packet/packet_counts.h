#pragma once

#include <array>
#include <string_view>

namespace stallscope {

/// What became of a job's data packets. Each that is sent ends in exactly one of the five ways that follow.
struct PacketCounts {
    double sent = 0;
    double delivered = 0;
    /// It arrived twice, or out of order under go-back-N.
    double discarded = 0;
    /// By the loss rate, a lossy link or a dark one.
    double corrupted = 0;
    /// By a full buffer.
    double dropped = 0;
    double trimmed = 0;

    double resent = 0;
    double marked = 0;
    double timeouts = 0;
};

struct PacketCounter {
    double PacketCounts::*count;
    /// In JSON and on screen.
    std::string_view name;
};

inline constexpr std::array packetCounters{
    PacketCounter{&PacketCounts::sent, "sent"},
    PacketCounter{&PacketCounts::delivered, "delivered"},
    PacketCounter{&PacketCounts::discarded, "discarded"},
    PacketCounter{&PacketCounts::corrupted, "corrupted"},
    PacketCounter{&PacketCounts::dropped, "dropped"},
    PacketCounter{&PacketCounts::trimmed, "trimmed"},
    PacketCounter{&PacketCounts::resent, "resent"},
    PacketCounter{&PacketCounts::marked, "marked"},
    PacketCounter{&PacketCounts::timeouts, "timeouts"},
};

} // namespace stallscope
