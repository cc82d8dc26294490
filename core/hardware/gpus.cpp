#include "core/hardware/gpus.h"

#include <array>

namespace stallscope {

std::span<const Gpu> gpuCatalogue() {
    using enum GpuArchitecture;
    using enum ScaleUpWiring;
    constexpr std::int64_t gb = 1'000'000'000;
    // clang-format off
    static constexpr std::array catalogue{
        //                                   TFLOP/s    memory      scale-up                       node domain NIC
        Gpu{"a100",   "A100",        Ampere,     312,  170, { 80 * gb}, {2400}, 0.76, Switched,         8,  1, {200}},
        Gpu{"h100",   "H100",        Hopper,     989,  580, { 80 * gb}, {3600}, 0.80, ReducingSwitches, 8,  1, {400}},
        Gpu{"h200",   "H200",        Hopper,     989,  580, {141 * gb}, {3600}, 0.80, ReducingSwitches, 8,  1, {400}},
        Gpu{"h800",   "H800",        Hopper,     989,  580, { 80 * gb}, {1600}, 0.80, ReducingSwitches, 8,  1, {400}},
        Gpu{"gh200",  "GH200",       Hopper,     989,  605, { 96 * gb}, {3600}, 0.75, Mesh,             4,  1, {200}},
        Gpu{"b200",   "B200",        Blackwell, 2250, 1215, {180 * gb}, {7200}, 0.74, ReducingSwitches, 8,  1, {400}},
        Gpu{"b300",   "B300",        Blackwell, 2250, 1235, {288 * gb}, {7200}, 0.74, ReducingSwitches, 8,  1, {800}},
        Gpu{"gb200",  "GB200 NVL72", Blackwell, 2500, 1270, {186 * gb}, {7200}, 0.74, ReducingSwitches, 4, 72, {400}},
        Gpu{"gb300",  "GB300 NVL72", Blackwell, 2500, 1270, {288 * gb}, {7200}, 0.74, ReducingSwitches, 4, 72, {800}},
        Gpu{"mi300x", "MI300X",      Cdna,      1307,  490, {192 * gb}, {3584}, 0.72, Mesh,             8,  1, {400}},
        Gpu{"mi325x", "MI325X",      Cdna,      1307,  575, {256 * gb}, {3584}, 0.72, Mesh,             8,  1, {400}},
        Gpu{"mi355x", "MI355X",      Cdna,      2500, 1090, {288 * gb}, {4284}, 0.76, Mesh,             8,  1, {400}},
    };
    // clang-format on
    return catalogue;
}

} // namespace stallscope
