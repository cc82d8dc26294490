#include "core/transport/congestion_window.h"

#include <algorithm>

namespace stallscope {
namespace {

constexpr float markGain = 1.0F / 16;

} // namespace

void CongestionWindow::acknowledge(std::uint32_t serial, std::uint32_t nextSerial, std::uint32_t inFlight,
                                   std::uint32_t marked, std::uint32_t packets) {
    answers_ += packets;
    marks_ += marked;
    if (serial >= afterRound_) {
        alpha_ += markGain * (static_cast<float>(marks_) / static_cast<float>(answers_) - alpha_);
        answers_ = marks_ = 0;
        afterRound_ = nextSerial;
    }
    if (serial < afterCut_) {
        return;
    }
    if (marked > 0) {
        size_ = std::max(1.0F, size_ * (1 - alpha_ / 2));
        slowStartEnd_ = 0;
        afterCut_ = nextSerial;
    } else if (size_ < 2 * static_cast<float>(inFlight)) {
        // A window that is not used does not grow.
        size_ = std::min(most_, size_ + static_cast<float>(packets) / (size_ < slowStartEnd_ ? 1 : size_));
    }
}

void CongestionWindow::lose(std::uint32_t serial, std::uint32_t nextSerial, std::uint32_t inFlight) {
    if (serial >= afterCut_) {
        size_ = std::max(2.0F, std::min(size_, static_cast<float>(inFlight)) / 2);
        slowStartEnd_ = 0;
        afterCut_ = nextSerial;
    }
}

void CongestionWindow::shrinkBy(std::uint32_t packets) {
    size_ = std::max(1.0F, size_ - static_cast<float>(packets));
}

void CongestionWindow::timeOut(std::uint32_t nextSerial) {
    // Half the window, as in Linux's tcp_reno_ssthresh. A second timeout in a row keeps the threshold.
    slowStartEnd_ = std::max(2.0F, size_ > 1 ? size_ / 2 : slowStartEnd_);
    size_ = 1;
    afterCut_ = nextSerial;
}

} // namespace stallscope
