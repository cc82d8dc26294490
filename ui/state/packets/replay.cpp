#include "ui/state/packets/replay.h"

#include <algorithm>

namespace stallscope::ui {

bool crosses(const RecordedFlow& flow, PortId port) {
    return std::ranges::find(flow.ports, port) != flow.ports.end();
}

Replay::Replay(const PacketCheck& source, Selection& selection) : source_(source), selection_(selection) {
    connect(&source, &PacketCheck::changed, this, &Replay::followSource);
    connect(&selection, &Selection::elementChanged, this, &Replay::followElement);
}

void Replay::setShown(bool shown) {
    wanted_ = shown;
    followSource();
}

void Replay::setCursor(std::size_t place) {
    if (std::exchange(cursor_, place) != place) {
        emit moved();
    }
}

void Replay::selectPort(PortId port) {
    adoptPort(port);
    selection_.selectElement(shown_->fabric().linkName(linkOf(port)));
    emit subjectChanged();
}

void Replay::selectFlow(std::uint32_t number) {
    adoptFlow(number);
    selection_.selectElement({});
    emit subjectChanged();
}

void Replay::followSource() {
    const bool isOnShow = wanted_ && source_.isCurrent() && !source_.isRunning();
    std::shared_ptr<const FinishedCheck> next = isOnShow ? source_.finished() : nullptr;
    if (next == shown_) {
        return;
    }
    shown_ = std::move(next);
    if (frameCount() > 0 && opened_.lock() != shown_) {
        opened_ = shown_;
        cursor_ = shown_->summary.busiestFrame;
        flow_.reset();
        adoptPort(shown_->summary.ports.front().id);
    }
    followElement();
    emit checkChanged();
}

void Replay::followElement() {
    if (frameCount() == 0) {
        return;
    }
    const Fabric& fabric = shown_->fabric();
    if (const auto link = fabric.findLink(selection_.element()); link && *link != linkOf(port_)) {
        adoptPort(worstPortThat([&](PortId port) {
                      return linkOf(port) == *link;
                  }).value_or(portOf(*link, Direction::Up)));
        emit subjectChanged();
    } else if (const auto vertex = fabric.findVertex(selection_.element())) {
        followVertex(*vertex);
        emit subjectChanged();
    }
}

/// A GPU gives a flow from it, or else one to it. Anything else gives its most congested port.
void Replay::followVertex(VertexId vertex) {
    for (const auto end : {&RecordedFlow::from, &RecordedFlow::to}) {
        if (const auto number =
                busiestFlowThat([&](const RecordedFlow& own) { return own.*end == vertex; })) {
            return adoptFlow(*number);
        }
    }
    const Fabric& fabric = shown_->fabric();
    if (const auto worst = worstPortThat([&](PortId port) { return fabric.tailOf(port) == vertex; })) {
        adoptPort(*worst);
    }
}

void Replay::adoptPort(PortId port) {
    const Recording& recording = shown_->recording();
    port_ = port;
    followsFlow_ = false;
    if (!flow_ || !crosses(recording.flows[*flow_], port)) {
        flow_ = busiestFlowThat([&](const RecordedFlow& own) { return crosses(own, port); });
    }
}

void Replay::adoptFlow(std::uint32_t number) {
    const RecordedFlow& picked = shown_->recording().flows[number];
    flow_ = number;
    followsFlow_ = true;
    if (!crosses(picked, port_)) {
        port_ = worstPortThat([&](PortId port) { return crosses(picked, port); }).value_or(port_);
    }
}

std::optional<std::uint32_t>
Replay::busiestFlowThat(const std::function<bool(const RecordedFlow&)>& counts) const {
    const Recording& recording = shown_->recording();
    const Burst burst = shown_->summary.burstAround(cursor());
    std::vector<double> sent(recording.flows.size());
    for (std::size_t at = burst.first; at <= burst.last; ++at) {
        for (const FlowSample& sample : recording.frames[at].flows) {
            sent[sample.flow] += sample.sent;
        }
    }
    std::optional<std::uint32_t> busiest;
    for (std::uint32_t number = 0; number < sent.size(); ++number) {
        if (counts(recording.flows[number]) && (!busiest || sent[number] > sent[*busiest])) {
            busiest = number;
        }
    }
    return busiest;
}

std::optional<PortId> Replay::worstPortThat(const std::function<bool(PortId)>& counts) const {
    const std::vector<PortTotals>& ports = shown_->summary.ports;
    const auto found = std::ranges::find_if(ports, counts, &PortTotals::id);
    return found != ports.end() ? std::optional(found->id) : std::nullopt;
}

} // namespace stallscope::ui
