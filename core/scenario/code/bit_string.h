#pragma once

#include <cstdint>
#include <vector>

namespace stallscope {

/// Bits that are written at the end and read from the start, highest bit first.
class BitString {
public:
    void write(std::uint64_t value, int width);
    /// Exponential Golomb: the binary digits of value + 2^order, after a zero for each digit beyond
    /// order + 1. Small values take few bits, and none is too large.
    void writeCount(std::uint64_t value, int order);
    void append(const BitString& more);

    /// Both throw std::out_of_range where the bits run out.
    std::uint64_t read(int width);
    std::uint64_t readCount(int order);

    std::size_t size() const { return bits_.size(); }
    /// True when nothing but zeros is left to read. No count is all zeros, so they can fill up the end.
    bool isRead() const;
    /// CRC-15 with the polynomial of CAN, from all ones. It notices every change within 15 bits in a row.
    std::uint64_t checksum() const;

    static constexpr int checksumWidth = 15;

private:
    std::vector<bool> bits_;
    std::size_t next_ = 0;
};

} // namespace stallscope
