#include "core/scenario/code/bit_string.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace stallscope {

void BitString::write(std::uint64_t value, int width) {
    while (width-- > 0) {
        bits_.push_back(((value >> width) & 1U) != 0);
    }
}

void BitString::writeCount(std::uint64_t value, int order) {
    const std::uint64_t shifted = value + (std::uint64_t{1} << order);
    const int width = 64 - std::countl_zero(shifted);
    write(0, width - 1 - order);
    write(shifted, width);
}

void BitString::append(const BitString& more) {
    bits_.insert(bits_.end(), more.bits_.begin(), more.bits_.end());
}

std::uint64_t BitString::read(int width) {
    std::uint64_t value = 0;
    while (width-- > 0) {
        value = value << 1U | (bits_.at(next_++) ? 1U : 0U);
    }
    return value;
}

std::uint64_t BitString::readCount(int order) {
    int width = order;
    while (read(1) == 0) {
        if (++width > 62) {
            throw std::out_of_range("a count of over 63 bits");
        }
    }
    return (std::uint64_t{1} << width | read(width)) - (std::uint64_t{1} << order);
}

bool BitString::isRead() const {
    return std::find(bits_.begin() + static_cast<std::ptrdiff_t>(next_), bits_.end(), true) == bits_.end();
}

std::uint64_t BitString::checksum() const {
    constexpr std::uint64_t ones = (1U << checksumWidth) - 1;
    constexpr std::uint64_t polynomial = 0x4599;
    std::uint64_t sum = ones;
    for (const bool bit : bits_) {
        const bool carries = (sum >> (checksumWidth - 1) != 0) != bit;
        sum = (sum << 1U & ones) ^ (carries ? polynomial : 0);
    }
    return sum;
}

} // namespace stallscope
