#include "core/flow/kernels/tree_recurrence.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace stallscope {

void TreeRecurrence::reset(std::uint32_t nodes, std::uint32_t messages, std::uint32_t cells) {
    cells_ = cells;
    inCell_ = cells > 1 ? (messages - 1.0) / (cells - 1) : 1;
    arrivals_.resize(nodes * cells_);
    delays_.assign(cells_, 0);
}

void TreeRecurrence::start(std::uint32_t node, float first, float pace) {
    const float step = pace * static_cast<float>(inCell_);
    for (std::uint32_t cell = 0; cell < cells_; ++cell) {
        arrivals_[node * cells_ + cell] = first + step * static_cast<float>(cell);
    }
}

float TreeRecurrence::send(const TreeHop& hop) {
    for (const MessageDelay& delay : hop.delays) {
        const auto cell =
            inCell_ == 1 ? delay.message : static_cast<std::size_t>(std::ceil(delay.message / inCell_));
        delays_[std::min(cells_ - 1, cell)] += delay.time;
    }
    const float* in = &arrivals_[hop.from * cells_];
    float* out = &arrivals_[hop.to * cells_];
    const float* delays = delays_.data();
    const float stay = hop.stay * static_cast<float>(inCell_);
    const float fill = hop.fill;
    const float latency = hop.latency;
    float sent = -std::numeric_limits<float>::infinity();
    for (std::size_t cell = 0; cell < cells_; ++cell) {
        sent = std::max(sent + (stay + delays[cell]), in[cell] + fill + delays[cell]);
        out[cell] = std::max(out[cell], sent + latency);
    }
    if (!hop.delays.empty()) {
        std::ranges::fill(delays_, 0);
    }
    return sent;
}

} // namespace stallscope
