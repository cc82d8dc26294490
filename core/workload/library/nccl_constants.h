#pragma once

#include "core/scenario/scenario.h"

#include <array>

/// Figures of NCCL 2.30 (NVIDIA/nccl, src/graph/tuning.cc unless another file is named). Those marked
/// "measured" come from published benchmarks instead: see docs/model/library.md.
namespace stallscope::nccl {

constexpr DataRate gigabytesPerSecond(double rate) {
    return {8 * rate};
}

/// From one GPU to the next: over NVLink, and over the fabric.
struct HopLatency {
    Microseconds scaleUp{};
    Microseconds fabric{};
};

/// What the default hardware takes of each hop below: NVLink's latency, and the host with one switch. The
/// rest is the protocol's, so that slower hardware adds to it.
constexpr HopLatency hardwareHop{Microseconds{0.6}, Microseconds{3.2}};

struct ProtocolFigures {
    Microseconds launch{};
    HopLatency ringHop;
    HopLatency treeHop;
    /// Measured. In a ring that leaves its server no hop takes less, as the host serves the NICs in every
    /// round.
    Microseconds hopAcrossServers{};
    /// A channel is added for each so many bytes: its threads times their threshold (src/include/comm.h).
    Bytes bytesPerChannel;
    /// The shares of the links' rate that are left beside the protocol's flags.
    double ringEfficiency = 1;
    double treeEfficiency = 1;
};

constexpr ProtocolFigures figuresOf(LibraryProtocol protocol) {
    using Us = Microseconds;
    switch (protocol) {
    case LibraryProtocol::Ll:
        return {Us{6.6}, {Us{0.6}, Us{2.7}}, {Us{0.6}, Us{5}}, Us{2}, kibibytes(4), 0.5, 1 / 3.8};
    case LibraryProtocol::Ll128:
        return {Us{14}, {Us{1.9}, Us{4}}, {Us{1.25}, Us{8.5}}, Us{6}, kibibytes(5), 0.92, 120.0 / 128};
    case LibraryProtocol::Simple:
        return {Us{8.4}, {Us{3.4}, Us{14}}, {Us{4}, Us{14}}, Us{10}, kibibytes(32)};
    case LibraryProtocol::Ideal:
        break;
    }
    return {};
}

/// For each NIC, between two nodes and between more.
struct TreeLimit {
    DataRate twoNodes;
    DataRate more;
};

/// What a GPU's kernels can move.
struct KernelFigures {
    std::uint32_t channelsInNode = 0;
    /// One channel, copying a chunk (src/graph/topo.h).
    DataRate copyRate;
    /// All channels of a ring inside a node.
    DataRate llInNode;
    /// For each pair of channels.
    DataRate ringLl128;
    TreeLimit tree;
    TreeLimit treeLl128;
    double nvlsEfficiency = 0;
    /// src/transport/nvls.cc
    std::uint32_t nvlsChannels = 0;
};

constexpr KernelFigures figuresOf(GpuArchitecture architecture) {
    constexpr auto gb = gigabytesPerSecond;
    switch (architecture) {
    case GpuArchitecture::Ampere:
        return {24, gb(20), gb(87.7), gb(20), {gb(23.6), gb(17.8)}, {gb(20), gb(20)}};
    case GpuArchitecture::Blackwell:
        return {32, gb(40.1), gb(282), gb(40), {gb(42.8), gb(24)}, {gb(31.67), gb(20)}, 0.74, 32};
    case GpuArchitecture::Hopper:
    // AMD's RCCL is a port of NCCL, and is taken to run as it does on Hopper.
    case GpuArchitecture::Cdna:
        break;
    }
    return {24, gb(20.6), gb(141), gb(36.7), {gb(41.4), gb(36)}, {gb(36.7), gb(29)}, 0.85, 16};
}

/// src/include/device.h
constexpr std::uint32_t maxChannels = 64;
/// All channels together.
constexpr DataRate llBetweenNodes = gigabytesPerSecond(39);
constexpr double treeEfficiency = 0.92;

/// One slot of a connection's buffer (src/init.cc), and the least that a tree sends at a time
/// (src/enqueue.cc).
constexpr Bytes maxChunk = kibibytes(512);
constexpr Bytes minChunk = kibibytes(32);

constexpr Microseconds nvlsLatency{25};
constexpr Microseconds nvlsTreeHop{20.9};
constexpr Microseconds sharpHop{18};

constexpr double patEfficiency = 0.75;
constexpr Microseconds patHop{4};
constexpr Microseconds patTimePerRank{2.8};

// Measured.
/// The share of a NIC's payload rate that large collectives reach, and of any link's that an all-to-all does.
constexpr double nicEfficiency = 0.97;
constexpr double sendReceiveEfficiency = 0.93;
/// What is left of NVLS's rate when its kernels serve the NICs too.
constexpr double nvlsShareBetweenNodes = 0.91;
/// NVLS has this much under way before it runs at its rate, and at most this share of the buffer.
constexpr Bytes nvlsFill = mebibytes(20);
constexpr double nvlsFillShare = 1.0 / 3;

} // namespace stallscope::nccl
