#pragma once

#include "core/packet/job_driver.h"

#include <map>
#include <vector>

namespace stallscope {

/// The passes through a job's stages that are under way. Each rank enters and leaves a pass at its own time.
class StagePlays {
public:
    /// A rank that has sent and received all its messages of a pass.
    struct Leaver {
        std::uint32_t node = 0;
        Rank rank = 0;
    };

    StagePlays(Messenger& messenger, const WiredJob& job) : messenger_(messenger), job_(job) {}

    /// `pass` counts through a plan node's stages and repeats. False for a rank that has nothing left to wait
    /// for in it.
    bool enter(std::uint32_t node, std::uint32_t pass, std::uint32_t stage, Rank rank);
    std::optional<Leaver> messageSent(ConnectionId id, std::uint32_t tag);
    std::optional<Leaver> messageArrived(ConnectionId id, std::uint32_t tag);

private:
    struct HopProgress {
        std::uint32_t posted = 0;
        std::uint32_t sent = 0;
        std::uint32_t arrived = 0;
    };
    struct Play {
        std::pair<std::uint32_t, std::uint32_t> nodeAndPass;
        const HopGraph* graph = nullptr;
        ConnectionId firstConnection = 0;
        std::uint32_t ranksLeft = 0;
        std::vector<HopProgress> hops;
        // By rank.
        std::vector<std::uint32_t> hopsLeft;
        std::vector<bool> hasEntered;
    };

    std::uint32_t tagOf(std::uint32_t node, std::uint32_t pass, std::uint32_t stage);
    void postIfDue(std::uint32_t tag, std::uint32_t index);
    std::optional<Leaver> finishHop(std::uint32_t tag, Rank rank);

    Messenger& messenger_;
    const WiredJob& job_;
    /// By tag.
    std::vector<Play> plays_;
    std::vector<std::uint32_t> freeTags_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> tags_;
};

} // namespace stallscope
