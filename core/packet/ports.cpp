#include "core/packet/ports.h"

#include "core/flow/loss_units.h"
#include "core/flow/path_cost.h"

#include <cmath>

namespace stallscope {
namespace {

double hazardOfChance(double chance) {
    return -std::log1p(-std::min(chance, 1 - 1e-15));
}

} // namespace

Ports::Ports(RunState& run)
    : run_(run), channelCount_(static_cast<std::uint32_t>(2 * run.fabric().links().size())),
      gpuCount_(run.fabric().gpuCount()), ports_(std::size_t{channelCount_} * (run.isScheduled() ? 2 : 1)),
      hazards_(channelCount_), classes_(run.scenario, ports_.size()), random_(run.key / Purpose::Loss),
      toNic_(toTicks(run.scenario.fabric.linkLatency)),
      toSwitch_(toNic_ + toTicks(run.scenario.fabric.switchLatency)),
      cellBytes_(run.isScheduled() ? static_cast<std::uint32_t>(run.scenario.routing.cell.count) : 0),
      skew_(mindsReordering(run.scenario) ? Seconds{run.scenario.routing.pathSkew}.count() : 0) {
    for (ChannelId index = 0; index < ports_.size(); ++index) {
        const ChannelId channel = index < channelCount_ ? index : index - channelCount_;
        const double capacity = run.network.capacities()[channel];
        ports_[index] = {.tail = run.fabric().tailOf(channel),
                         .head = run.fabric().headOf(channel),
                         .ticksPerByte = capacity > 0 ? 1e12 / capacity : 0};
    }
    addHazards();
    const double ticksPerByte = 1e12 / run.scenario.fabric.linkRate.bytesPerSecond();
    run.events.addLane(roundedTicks(run.thresholds.packet * ticksPerByte));
    run.events.addLane(toSwitch_);
    run.events.addLane(toNic_);
    run.events.addLane({});
}

void Ports::addHazards() {
    const LossSpec& loss = run_.scenario.loss;
    const double perTrial = hazardOfChance(chancePerTrial(loss).value);
    const bool isOnEachLink = loss.per == LossUnit::Bit || loss.per == LossUnit::BitBeforeFec;
    for (ChannelId channel = 0; channel < channelCount_; ++channel) {
        Hazard& hazard = hazards_[channel];
        hazard.perPacket = hazardOfChance(run_.network.lossOf(linkOf(channel)));
        // A loss that is given end to end strikes on the last link.
        if (isOnEachLink || (loss.per == LossUnit::Packet && ports_[channel].head < gpuCount_)) {
            hazard.perPacket += perTrial * lossTrials({.packets = 1}, 1, loss.per);
            hazard.perByte = perTrial * lossTrials({.bytes = 1}, 1, loss.per);
        }
        ports_[channel].mayLose = hazard.perPacket + hazard.perByte > 0;
        hazard.left = ports_[channel].mayLose ? random_.exponential() : 1;
    }
}

bool Ports::corrupts(ChannelId channel, Packet& packet) {
    Hazard& hazard = hazards_[channel];
    hazard.left -= hazard.perPacket + hazard.perByte * packet.bytes;
    if (hazard.left < 0) {
        hazard.left = random_.exponential();
    } else if (ports_[channel].darkenings == 0) {
        return false;
    }
    ++ports_[channel].counters.losses;
    packet.fate = Fate::Corrupted;
    return true;
}

std::uint32_t Ports::bytesInCells(ChannelId channel, std::uint32_t bytes) const {
    if (ports_[channel].tail < gpuCount_ || ports_[channel].head < gpuCount_) {
        return bytes;
    }
    return divideRoundingUp(bytes, cellBytes_) *
           (cellBytes_ + static_cast<std::uint32_t>(run_.scenario.routing.cellHeader.count));
}

void Ports::setPaused(ChannelId channel, ClassId id, bool isPaused) {
    Port& port = ports_[channel];
    port.counters.pausedTime = pausedTime(channel, run_.now());
    port.pausedSince = run_.now();
    port.counters.pauses += isPaused ? 1 : 0;
    const std::uint64_t bit = std::uint64_t{1} << id;
    port.pausedClasses = isPaused ? port.pausedClasses | bit : port.pausedClasses & ~bit;
}

Ticks Ports::pausedTime(ChannelId channel, Ticks until) const {
    const Port& port = ports_[channel];
    return port.counters.pausedTime + (port.pausedClasses != 0 ? until - port.pausedSince : Ticks{});
}

void Ports::setDark(LinkId link, bool isDark) {
    for (const Direction direction : {Direction::Up, Direction::Down}) {
        Port& port = ports_[channelOf(link, direction)];
        port.darkenings = static_cast<std::uint16_t>(port.darkenings + (isDark ? 1 : -1));
        port.mayLose = true;
    }
}

} // namespace stallscope
