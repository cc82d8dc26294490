#include "core/scenario/code/code_values.h"

#include "core/scenario/scenario.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <stdexcept>

namespace stallscope {
namespace {

/// The commonest come first. After them, each byte stands for itself.
constexpr auto textPieces = std::to_array<std::string_view>(
    {"",  "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "gpu",  "leaf", "spine", "node", "-",
     "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l",    "m",    "n",     "o",    "p",
     "q", "r", "s", "t", "u", "v", "w", "x", "y", "z", " ", "core", "#",    ".",     ",",    ":"});
constexpr int pieceOrder = 4;

/// 0, -1, 1, -2 as 0, 1, 2, 3.
std::uint64_t foldSign(int value) {
    return value < 0 ? -2 * value - 1 : 2 * value;
}

std::string unfoldSign(std::uint64_t folded) {
    return (folded % 2 == 1 ? "-" : "") + std::to_string((folded + 1) / 2);
}

/// The fewest decimal digits that give the number back, and a power of ten.
BitString asDecimal(double magnitude) {
    std::array<char, 32> buffer{};
    const auto written =
        std::to_chars(buffer.data(), buffer.data() + buffer.size(), magnitude, std::chars_format::scientific);
    const std::string text(buffer.data(), written.ptr);
    std::string digits = text.substr(0, text.find('e'));
    std::erase(digits, '.');
    const int exponent = std::stoi(text.substr(text.find('e') + 1)) + 1 - static_cast<int>(digits.size());
    BitString bits;
    bits.write(0, 1);
    bits.writeCount(std::stoull(digits), 2);
    bits.writeCount(foldSign(exponent), 2);
    return bits;
}

/// An odd number and a power of two.
BitString asBinary(std::uint64_t whole) {
    const int twos = std::countr_zero(whole);
    BitString bits;
    bits.write(0b10, 2);
    bits.writeCount(whole >> twos >> 1U, 0);
    bits.writeCount(twos, 3);
    return bits;
}

double readMagnitude(BitString& bits, bool isDecimal) {
    if (!isDecimal) {
        const auto odd = static_cast<double>(2 * bits.readCount(0) + 1);
        return odd * std::exp2(static_cast<double>(bits.readCount(3)));
    }
    std::string text = std::to_string(bits.readCount(2));
    text += 'e' + unfoldSign(bits.readCount(2));
    double magnitude = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), magnitude).ec != std::errc{}) {
        throw std::out_of_range("no such number");
    }
    return magnitude;
}

} // namespace

/// After 0 it is decimal and after 10 binary. 11 is a minus, and is followed by one of those.
void writeCodeNumber(BitString& bits, double number) {
    if (number < 0) {
        bits.write(0b11, 2);
    }
    const double magnitude = std::abs(number);
    const BitString decimal = asDecimal(magnitude);
    const bool isWhole = magnitude >= 1 && magnitude <= 0x1p53 && magnitude == std::floor(magnitude);
    const BitString binary = isWhole ? asBinary(static_cast<std::uint64_t>(magnitude)) : decimal;
    bits.append(binary.size() < decimal.size() ? binary : decimal);
}

double readCodeNumber(BitString& bits) {
    for (double sign = 1;; sign = -sign) {
        const bool isDecimal = bits.read(1) == 0;
        if (isDecimal || bits.read(1) == 0) {
            return sign * readMagnitude(bits, isDecimal);
        }
    }
}

void writeCodeText(BitString& bits, std::string_view text) {
    while (!text.empty()) {
        std::size_t longest = 0;
        for (std::size_t piece = 1; piece < textPieces.size(); ++piece) {
            if (text.starts_with(textPieces.at(piece)) &&
                textPieces.at(piece).size() > textPieces.at(longest).size()) {
                longest = piece;
            }
        }
        bits.writeCount(longest > 0 ? longest : textPieces.size() + static_cast<unsigned char>(text.front()),
                        pieceOrder);
        text.remove_prefix(longest > 0 ? textPieces.at(longest).size() : 1);
    }
    bits.writeCount(0, pieceOrder);
}

std::string readCodeText(BitString& bits) {
    std::string text;
    while (const std::uint64_t piece = bits.readCount(pieceOrder)) {
        if (piece < textPieces.size()) {
            text += textPieces.at(piece);
        } else {
            text += static_cast<char>(piece - textPieces.size());
        }
    }
    return text;
}

/// Each stretch of neighbours as its length and its first GPU, and then a length of 0.
void writeCodeGpus(BitString& bits, const std::vector<GpuId>& gpus) {
    for (std::size_t first = 0, end = 0; first < gpus.size(); first = end) {
        while (end < gpus.size() && gpus[end] == gpus[first] + (end - first)) {
            ++end;
        }
        bits.writeCount(end - first, 2);
        bits.writeCount(gpus[first], 5);
    }
    bits.writeCount(0, 2);
}

std::vector<GpuId> readCodeGpus(BitString& bits) {
    std::vector<GpuId> gpus;
    while (const std::uint64_t length = bits.readCount(2)) {
        const std::uint64_t first = bits.readCount(5);
        if (first >= maxGpus || gpus.size() + length > maxGpus) {
            throw std::out_of_range("no such GPU");
        }
        for (std::uint64_t gpu = first; gpu < first + length; ++gpu) {
            gpus.push_back(static_cast<GpuId>(gpu));
        }
    }
    return gpus;
}

} // namespace stallscope
