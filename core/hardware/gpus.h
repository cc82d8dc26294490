#pragma once

#include "core/base/units.h"

#include <span>
#include <string_view>

/// The catalogue of GPUs. docs/model/hardware.md gives the source of each figure.
namespace stallscope {

/// Codes rely on the order: add to the end.
enum class GpuType { A100, H100, H200, H800, Gh200, B200, B300, Gb200, Gb300, Mi300x, Mi325x, Mi355x };

enum class GpuArchitecture { Ampere, Hopper, Blackwell, Cdna };

enum class ScaleUpWiring {
    Switched,
    /// The switches can also sum and multicast (NVLink SHARP, which NCCL calls NVLS).
    ReducingSwitches,
    /// One link to each peer, so a GPU has its full rate only towards all of them at once.
    Mesh,
};

struct Gpu {
    std::string_view name; ///< in files
    std::string_view label;
    GpuArchitecture architecture = GpuArchitecture::Hopper;
    /// Dense BF16 TFLOP/s: on the datasheet, and the best that a matrix product has been measured at.
    double peakTeraflops = 0;
    double matrixTeraflops = 0;
    Bytes memory;
    double memoryTerabytesPerSecond = 0;
    /// For each GPU and direction.
    DataRate scaleUpRate;
    /// The share of that rate which large collectives reach.
    double scaleUpEfficiency = 1;
    ScaleUpWiring wiring = ScaleUpWiring::Switched;
    int gpusPerNode = 8;
    /// 1 where the domain is one node.
    int scaleUpDomain = 1;
    DataRate nicRate;

    /// Where it has, the peak is twice that of BF16.
    bool hasFp8() const { return architecture != GpuArchitecture::Ampere; }
    /// Blackwell is sold with 400G and 800G NICs. The PCIe of the others carries no more than their usual
    /// NIC.
    DataRate fastestNicRate() const {
        return architecture == GpuArchitecture::Blackwell ? DataRate{800} : nicRate;
    }
};

/// In the order of the enum.
std::span<const Gpu> gpuCatalogue();

inline const Gpu& gpuOf(GpuType type) {
    return gpuCatalogue()[static_cast<std::size_t>(type)];
}

} // namespace stallscope
