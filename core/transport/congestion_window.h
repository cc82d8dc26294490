#pragma once

#include <cstdint>

namespace stallscope {

/// A queue pair's congestion window, in packets: Reno's rules for TCP's losses (RFC 5681) and DCTCP's for
/// marks (RFC 8257). A window that is told of neither stays as it began.
class CongestionWindow {
public:
    CongestionWindow() = default;
    CongestionWindow(double initial, double most)
        : size_(static_cast<float>(initial)), most_(static_cast<float>(most)) {}

    bool admits(std::uint32_t inFlight) const { return static_cast<float>(inFlight) < size_; }
    double size() const { return size_; }
    /// For a window that another control moves.
    void resize(double size) { size_ = static_cast<float>(size); }

    /// `serial` is the last answered packet's, and `nextSerial` that of the next to be sent.
    void acknowledge(std::uint32_t serial, std::uint32_t nextSerial, std::uint32_t inFlight,
                     std::uint32_t marked, std::uint32_t packets = 1);
    /// Halves it, at most once in a round trip.
    void lose(std::uint32_t serial, std::uint32_t nextSerial, std::uint32_t inFlight);
    /// A full buffer had no room for them.
    void shrinkBy(std::uint32_t packets);
    void timeOut(std::uint32_t nextSerial);

private:
    float size_ = 1;
    float most_ = 1;
    float slowStartEnd_ = 0;
    /// The share of marked packets, smoothed over round trips.
    float alpha_ = 1;
    std::uint32_t answers_ = 0;
    std::uint32_t marks_ = 0;
    /// The first serials sent after the last cut, and after the last update of alpha.
    std::uint32_t afterCut_ = 0;
    std::uint32_t afterRound_ = 0;
};

} // namespace stallscope
