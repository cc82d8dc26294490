#include "core/packet/nic/senders.h"

#include <algorithm>

namespace stallscope {

void Senders::takeAnswer(PacketId id) {
    const Packet answer = run_.packets[id];
    run_.packets.remove(id);
    SendingEnd& end = ends_[answer.queuePair];
    const bool isCounted = answer.serial >= end.firstCountedSerial;
    if (answer.isMarked && usesDcqcn_) {
        end.dcqcn.cut(run_.now());
    }
    nscc_.empty() ? applyToWindow(end, answer) : applyToNscc(answer, id);
    if (retiresPaths_ && answer.status == PacketStatus::Missed) {
        forwarding_.retired().noteLoss(answer.queuePair, answer.ingress);
        end.hasRetiredPaths = true;
    }

    const bool isProgress =
        answer.route > end.acknowledged || (!goesBack_ && answer.status == PacketStatus::Acknowledged);
    end.acknowledged = std::max(end.acknowledged, answer.route);
    end.timeoutsInARow = isProgress ? 0 : end.timeoutsInARow;
    if (isProgress || answer.status == PacketStatus::Trimmed || answer.isInLostOperation) {
        startTimer(answer.queuePair, run_.now());
    }
    end.inFlight -= isCounted && (!goesBack_ || answer.isInLostOperation) ? 1 : 0;
    if (goesBack_) {
        end.rewound = answer.status == PacketStatus::Missed ? end.acknowledged
                                                            : std::max(end.rewound, end.acknowledged);
    } else if (isCounted &&
               (answer.status == PacketStatus::Missed || answer.status == PacketStatus::Trimmed)) {
        end.missed.insert(std::ranges::upper_bound(end.missed, answer.sequence, std::greater{}),
                          answer.sequence);
    }
    while (!end.missed.empty() && end.missed.back() < end.acknowledged) {
        end.missed.pop_back();
    }
    wake(answer.queuePair);
}

/// Only TCP takes any loss for congestion.
void Senders::applyToWindow(SendingEnd& end, const Packet& answer) const {
    const bool reactsToMarks = transport_.congestionControl == CongestionControl::Window;
    const bool isTcp = run_.scenario.protocol() == Protocol::Tcp;
    if (answer.status == PacketStatus::Acknowledged && (reactsToMarks || isTcp)) {
        end.window.acknowledge(answer.serial, end.nextSerial, inFlight(end),
                               reactsToMarks && answer.isMarked ? 1 : 0);
    } else if (answer.status == PacketStatus::Missed && isTcp) {
        end.window.lose(answer.serial, end.nextSerial, inFlight(end));
    } else if (answer.status == PacketStatus::Trimmed && reactsToMarks) {
        end.window.shrinkBy(1);
    }
}

void Senders::applyToNscc(const Packet& answer, PacketId id) {
    SendingEnd& end = ends_[answer.queuePair];
    Nscc& nscc = nscc_[answer.queuePair];
    if (answer.status == PacketStatus::Acknowledged) {
        const Seconds delay =
            Seconds{run_.now() - run_.sendTimes[id]} - roundTripOf(specs_[answer.queuePair]);
        nscc.acknowledge(run_.now(), std::max(Seconds{}, delay), 1, answer.isMarked, inFlight(end));
    } else if (answer.status != PacketStatus::Ignored) {
        nscc.lose(run_.now(), 1, inFlight(end));
    }
    end.window.resize(nscc.window());
}

/// After progress the wait is short again, so the deadline may come before the event that is pending.
void Senders::startTimer(QueuePairId id, Ticks from) {
    SendingEnd& end = ends_[id];
    end.deadline =
        from + (end.timeoutsInARow == 0 ? timeout_ : toTicks(timer_.waitAfter(end.timeoutsInARow)));
    if (!std::exchange(end.hasTimer, true) || end.deadline < end.timerDue) {
        run_.events.at(end.timerDue = end.deadline, EventKind::Timer, id);
    }
}

/// Progress only moves the deadline, so the event may come early.
void Senders::checkTimer(QueuePairId id) {
    SendingEnd& end = ends_[id];
    const QueuePairSpec& spec = specs_[id];
    if (!end.hasTimer || end.timerDue != run_.now()) {
        return;
    }
    end.hasTimer = inFlight(end) > 0 && end.deadline > run_.now();
    if (end.hasTimer) {
        run_.events.at(end.timerDue = end.deadline, EventKind::Timer, id);
    }
    if (end.hasTimer || inFlight(end) == 0 || isStopped_[spec.job] != 0) {
        return;
    }
    if (end.acknowledged < end.fresh) {
        ++run_.counts[spec.job].timeouts;
        if (++end.timeoutsInARow > static_cast<std::uint32_t>(timer_.allowedTimeouts())) {
            run_.events.after({}, EventKind::GaveUp, spec.connection);
            return;
        }
    }
    if (run_.scenario.protocol() == Protocol::Tcp) {
        end.window.timeOut(end.nextSerial);
    }
    for (const PortId port : retiresPaths_ ? receivers_.placesOfLosses(id) : std::vector<PortId>()) {
        forwarding_.retired().noteLoss(id, port);
        end.hasRetiredPaths = true;
    }
    end.inFlight = 0;
    end.firstCountedSerial = end.nextSerial;
    end.rewound = end.acknowledged;
    end.missed.clear();
    // The first is resent even if its acknowledgement is on the way.
    for (std::uint32_t sequence = end.fresh; !goesBack_ && sequence-- > end.acknowledged;) {
        if (sequence == end.acknowledged || !receivers_.has(id, sequence)) {
            end.missed.push_back(sequence);
        }
    }
    wake(id);
}

} // namespace stallscope
