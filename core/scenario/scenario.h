#pragma once

#include "core/base/ids.h"
#include "core/base/units.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// Everything a user can say about a cluster and its jobs. The initialisers are the defaults, and together
/// the opening scenario. Labels, ranges and help are in the parameter table (parameter.h).
namespace stallscope {

constexpr int maxGpus = 131072;

enum class Topology { LeafSpine, FatTree, RailOptimized };

struct FabricSpec {
    Topology topology = Topology::LeafSpine;
    int gpus = 256;
    int gpusPerNode = 8;
    int nicsPerLeaf = 32;
    double oversubscription = 1;
    std::optional<int> spines;
    std::optional<int> tiers;
    std::optional<int> leavesPerPod;
    double coreOversubscription = 1;
    int switchRadix = 64;
    DataRate linkRate{400};
    Microseconds linkLatency{0.25};
    Microseconds switchLatency{0.6};
    DataRate scaleUpRate{3600};
    Microseconds scaleUpLatency{0.6};

    bool operator==(const FabricSpec&) const = default;
};

enum class RoutingScheme { Ecmp, Spray };

struct RoutingSpec {
    RoutingScheme scheme = RoutingScheme::Ecmp;
    int queuePairs = 1;

    bool operator==(const RoutingSpec&) const = default;
};

enum class Protocol { GoBackN, SelectiveRepeat, Trimming, Tcp };
enum class CongestionControl { None, Dcqcn, Window };

struct TransportSpec {
    Protocol protocol = Protocol::GoBackN;
    Bytes mtu{4096};
    std::optional<Bytes> header;
    Bytes operationSize = kibibytes(256);
    Microseconds messageOverhead{2};
    Microseconds timeout{1000};
    int retries = 7;
    bool pfc = true;
    CongestionControl congestionControl = CongestionControl::Dcqcn;

    bool operator==(const TransportSpec&) const = default;
};

enum class LossUnit { Operation };

struct LossSpec {
    Probability rate{0.001};
    LossUnit per = LossUnit::Operation;

    bool operator==(const LossSpec&) const = default;
};

enum class CollectiveKind { AllReduce, AllToAll, Shift, Incast };
enum class Algorithm { Ring };

struct CollectiveSpec {
    CollectiveKind kind = CollectiveKind::AllReduce;
    Algorithm algorithm = Algorithm::Ring;
    Bytes size = gibibytes(1);
    int distance = 1;

    bool operator==(const CollectiveSpec&) const = default;
};

enum class Placement { Packed, Strided, Random };

struct JobSpec {
    std::string name;
    std::optional<int> gpus;
    Placement placement = Placement::Packed;
    std::vector<GpuId> gpuIds;
    std::int64_t steps = 1000;
    Milliseconds compute{20};
    double computeJitter = 0.02;
    int priority = 0;
    std::vector<CollectiveSpec> collectives{CollectiveSpec{}};

    bool operator==(const JobSpec&) const = default;
};

struct Scenario {
    std::string name;
    std::string description;
    std::int64_t seed = 1;
    int runs = 1000;
    FabricSpec fabric;
    RoutingSpec routing;
    TransportSpec transport;
    LossSpec loss;
    std::vector<JobSpec> jobs{JobSpec{}};

    bool operator==(const Scenario&) const = default;
};

} // namespace stallscope
