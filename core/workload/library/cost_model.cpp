#include "core/workload/library/cost_model.h"

#include "core/transport/wire.h"

#include <bit>
#include <cmath>

namespace stallscope {
namespace {

constexpr double unlimitedRate = std::numeric_limits<double>::infinity();

double payloadRateOfNic(const Scenario& scenario) {
    const double mtu = scenario.transport.mtu.asDouble();
    return scenario.fabric.nicRate().bytesPerSecond() * mtu /
           (mtu + headerSize(scenario.transport).asDouble());
}

/// The hops from a leaf of a binary tree to its root.
double treeHeight(std::uint32_t nodes) {
    return std::bit_width(nodes - 1);
}

} // namespace

CostModel::CostModel(const Scenario& scenario, CollectiveKind kind, Bytes size, const GroupSize& group,
                     LibraryProtocol protocol)
    : scenario_(scenario), kind_(kind), size_(size), group_(group), protocol_(protocol),
      isIdeal_(protocol == LibraryProtocol::Ideal), figures_(nccl::figuresOf(protocol)),
      kernels_(nccl::figuresOf(scenario.fabric.gpu().architecture)),
      nics_(std::min<std::uint32_t>(group.nics, nccl::maxChannels / scenario.library.channelsPerNic)),
      nicRate_(payloadRateOfNic(scenario)),
      nodeRate_(group.nodes > 1 ? nics_ * nicRate_ * share(nccl::nicEfficiency) : unlimitedRate),
      scaleUpRate_(group.ranksInNode() > 1 ? scenario.fabric.attainableScaleUpRate().bytesPerSecond()
                                           : unlimitedRate) {
    if (scenario.fabric.gpu().wiring == ScaleUpWiring::Mesh && group.ranksInNode() > 1) {
        scaleUpRate_ *=
            share(std::min(1.0, (group.ranksInNode() - 1.0) / (scenario.fabric.gpu().gpusPerNode - 1)));
    }
}

Tuning CostModel::with(Algorithm algorithm) const {
    switch (algorithm) {
    case Algorithm::Ring:
        return ring();
    case Algorithm::Tree:
        return tree();
    case Algorithm::Nvls:
    case Algorithm::NvlsTree:
    case Algorithm::Sharp:
        return inSwitches(algorithm);
    case Algorithm::Pat:
        return pat();
    case Algorithm::HalvingDoubling:
    case Algorithm::Hierarchical:
        break;
    }
    return likeRing(algorithm);
}

Tuning CostModel::ring() const {
    const double ranks = group_.ranks;
    const bool isLl = protocol_ == LibraryProtocol::Ll;
    Tuning tuning = start(Algorithm::Ring, {figures_.bytesPerChannel.count * (isLl ? group_.ranks : 1)}, 1);
    double rate = std::min(scaleUpRate_, nodeRate_) * figures_.ringEfficiency;
    if (isLl) {
        rate = limited(rate, group_.nodes == 1 ? kernels_.llInNode : nccl::llBetweenNodes);
    } else if (protocol_ == LibraryProtocol::Ll128) {
        rate = limited(rate, kernels_.ringLl128, group_.nodes == 1 ? kernels_.channelsInNode / 2 : nics_);
    }
    rate *= static_cast<double>(tuning.choice.channels) / allChannels(1);

    // With one GPU a node, no other hop hides a part of the fabric's latency.
    nccl::HopLatency hop{figures_.ringHop.scaleUp,
                         (group_.ranksInNode() == 1 ? figures_.treeHop : figures_.ringHop).fabric};
    if (kind_ == CollectiveKind::Broadcast) {
        setHop(tuning, hop);
        addPipeline(tuning, ranks - group_.nodes, group_.nodes - 1, Seconds{size_.asDouble() / rate});
        return tuning;
    }
    hop.scaleUp = group_.spansServers ? std::max(hop.scaleUp, figures_.hopAcrossServers) : hop.scaleUp;
    setHop(tuning, hop);
    const double rounds = (kind_ == CollectiveKind::AllReduce ? 2 : 1) * (ranks - 1);
    const Seconds transfer{rounds * size_.asDouble() / ranks / rate};
    const double fabricShare = group_.nodes > 1 ? group_.nodes / ranks : 0;
    const Seconds latency =
        rounds * (fabricShare * fabricHop(tuning) + (1 - fabricShare) * scaleUpHop(tuning));
    const Seconds inHost = group_.nodes > 1 ? rounds * Seconds{scenario_.transport.messageOverhead} +
                                                  transfer / tuning.channels.perNic
                                            : Seconds{};
    tuning.costs.minSendTime = unlessIdeal(transfer);
    tuning.estimate += std::max(transfer + latency, inHost);
    return tuning;
}

Tuning CostModel::tree() const {
    Tuning tuning = start(Algorithm::Tree, figures_.bytesPerChannel, 2);
    const bool reduces = kind_ == CollectiveKind::AllReduce;
    const double local = group_.ranksInNode();
    // As a bus rate: an all-reduce sends the buffer twice, but between two nodes only once.
    const bool isPair = group_.nodes <= 2;
    double rate =
        std::min(scaleUpRate_ * local / std::max(1.0, local - 1), nodeRate_ * (isPair && reduces ? 2 : 1));
    const auto limitedByKernels = [&](double own, const nccl::TreeLimit& limit) {
        return limited(own, isPair ? limit.twoNodes : limit.more,
                       group_.nodes == 1 ? kernels_.channelsInNode / 2 : nics_);
    };
    rate = limitedByKernels(rate * share(nccl::treeEfficiency), kernels_.tree) * figures_.treeEfficiency;
    if (protocol_ == LibraryProtocol::Ll) {
        rate = limited(rate, group_.nodes == 1 ? kernels_.llInNode : nccl::llBetweenNodes);
    } else if (protocol_ == LibraryProtocol::Ll128) {
        rate = limitedByKernels(rate, kernels_.treeLl128);
    }
    rate *= static_cast<double>(tuning.choice.channels) / allChannels(2);
    const double passes = reduces ? 2 : 1;
    setHop(tuning, figures_.treeHop);
    addPipeline(tuning, passes * (local - 1), passes * treeHeight(group_.nodes),
                Seconds{passes * size_.asDouble() / rate});
    return tuning;
}

Tuning CostModel::inSwitches(Algorithm algorithm) const {
    const bool isSharp = algorithm == Algorithm::Sharp;
    const Algorithm nvls = group_.nodes > 1 ? Algorithm::NvlsTree : Algorithm::Nvls;
    Tuning tuning = start(isSharp ? algorithm : nvls, {}, isSharp ? 1 : 2);
    const double local = group_.ranksInNode();
    tuning.usesNvls = scenario_.library.nvls &&
                      scenario_.fabric.gpu().wiring == ScaleUpWiring::ReducingSwitches && local > 1;
    nccl::HopLatency hop{figures_.treeHop.scaleUp, isSharp ? nccl::sharpHop : nccl::nvlsTreeHop};
    // Along a chain, a GPU sends the buffer both ways unless it is at an end.
    double rate = scaleUpRate_ * local / std::max(1.0, 2 * (local - 1));
    if (tuning.usesNvls) {
        // Each GPU sends the buffer to the switch, and then its own part of the sum.
        rate = scaleUpRate_ * share(kernels_.nvlsEfficiency * local / (local + 1));
        const Seconds fill{std::min(nccl::nvlsFill.asDouble(), nccl::nvlsFillShare * size_.asDouble()) /
                           rate};
        hop.scaleUp = (nccl::nvlsLatency - figures_.launch + fill) / 2;
        rate *= share(group_.nodes > 1 ? nccl::nvlsShareBetweenNodes : 1);
    }
    if (group_.nodes == 1) {
        tuning.choice.channels = isIdeal_ ? 1 : kernels_.nvlsChannels;
    }
    rate = std::min(rate,
                    isSharp || group_.nodes == 2 ? nodeRate_ : nodeRate_ * share(nccl::treeEfficiency) / 2);
    setHop(tuning, hop);
    addPipeline(tuning, tuning.usesNvls ? 2 : 2 * (local - 1), isSharp ? 1 : 2 * treeHeight(group_.nodes),
                Seconds{size_.asDouble() / rate});
    return tuning;
}

Tuning CostModel::pat() const {
    Tuning tuning = start(Algorithm::Pat, figures_.bytesPerChannel, 1);
    tuning.choice.channels = tuning.channels.perNic;
    const double ranks = group_.ranks;
    const double rounds = treeHeight(group_.ranks);
    const double rate =
        std::min(scaleUpRate_, group_.nodes > 1 ? nicRate_ : unlimitedRate) * share(nccl::patEfficiency);
    const Microseconds hop = nccl::patHop + nccl::patTimePerRank * ranks / rounds;
    setHop(tuning, {hop, hop});
    const Seconds transfer{size_.asDouble() * (ranks - 1) / ranks / rate};
    tuning.costs.minSendTime = unlessIdeal(transfer);
    tuning.estimate += transfer + rounds * (group_.nodes > 1 ? fabricHop(tuning) : scaleUpHop(tuning));
    return tuning;
}

Tuning CostModel::likeRing(Algorithm algorithm) const {
    Tuning tuning = start(algorithm, {}, 1);
    tuning.choice.channels = algorithm == Algorithm::HalvingDoubling ? 1 : tuning.choice.channels;
    setHop(tuning, figures_.ringHop);
    return tuning;
}

Tuning CostModel::allToAll() const {
    Tuning tuning = start(Algorithm::Ring, {}, 1);
    const double local = group_.ranksInNode();
    const double message = size_.asDouble() / group_.ranks;
    const double busiest =
        std::max((local - 1) / scaleUpRate_, local * (group_.ranks - local) / (group_.nics * nicRate_));
    // The receiver copies a chunk out only once all of it is there.
    const Microseconds copy =
        Seconds{std::min(message, nccl::maxChunk.asDouble()) / kernels_.copyRate.bytesPerSecond()};
    setHop(tuning, {figures_.ringHop.scaleUp + copy, figures_.ringHop.fabric + copy});
    tuning.costs.minSendTime = unlessIdeal(Seconds{message * busiest / nccl::sendReceiveEfficiency});
    return tuning;
}

std::uint32_t CostModel::allChannels(std::uint32_t together) const {
    if (group_.nodes == 1) {
        return isIdeal_ ? together : kernels_.channelsInNode;
    }
    return nics_ * together * divideRoundingUp<std::uint32_t>(scenario_.library.channelsPerNic, together);
}

Tuning CostModel::start(Algorithm algorithm, Bytes bytesPerChannel, std::uint32_t together) const {
    const std::int64_t all = allChannels(together);
    const std::int64_t worth = bytesPerChannel.count > 0 ? size_.count / bytesPerChannel.count : all;
    const auto sets = static_cast<std::uint32_t>(std::clamp<std::int64_t>(worth, together, all)) / together;
    const std::uint32_t nics = group_.nodes == 1 ? sets : std::min(nics_, sets);
    const std::uint32_t perNic = sets / nics * together;
    const Seconds launch = scenario_.library.launch.value_or(figures_.launch);
    return {.choice = {algorithm, protocol_, nics * perNic},
            .channels = {nics, std::min<std::uint32_t>(perNic, scenario_.library.channelsPerNic),
                         scenario_.transport.operationSize},
            .launch = launch,
            .costs = {.hostServesScaleUp = isIdeal_},
            .estimate = launch};
}

void CostModel::addPipeline(Tuning& tuning, double scaleUpHops, double fabricHops, Seconds transfer) const {
    const double part = size_.asDouble() / tuning.choice.channels;
    Bytes& chunk = tuning.channels.chunk;
    if (!isIdeal_) {
        // Smaller chunks fill a deep pipeline sooner.
        chunk = std::min(chunk, nccl::maxChunk);
        while (chunk.count / 2 >= nccl::minChunk.count &&
               part / chunk.asDouble() < 2 * (scaleUpHops + fabricHops)) {
            chunk.count /= 2;
        }
    }
    const double messages = std::ceil(part / chunk.asDouble());
    const double message = part / messages;
    if (!tuning.usesNvls) {
        tuning.costs.scaleUpLatency += unlessIdeal(Seconds{message / kernels_.copyRate.bytesPerSecond()});
    }
    tuning.costs.minSendTime = unlessIdeal(transfer);
    // The engines space the messages, and so leave out the time that the first one takes to be made.
    tuning.launch += tuning.costs.minSendTime / messages;
    const Seconds onWire{message / nicRate_};
    const Seconds inHost =
        group_.nodes > 1 ? messages * (Seconds{scenario_.transport.messageOverhead} + onWire) : Seconds{};
    tuning.estimate += std::max(transfer, inHost) + scaleUpHops * scaleUpHop(tuning) +
                       fabricHops * (fabricHop(tuning) + onWire);
}

void CostModel::setHop(Tuning& tuning, nccl::HopLatency whole) const {
    tuning.costs.scaleUpLatency =
        unlessIdeal(std::max(whole.scaleUp - nccl::hardwareHop.scaleUp, Microseconds{}));
    tuning.costs.fabricLatency =
        unlessIdeal(std::max(whole.fabric - nccl::hardwareHop.fabric, Microseconds{}));
}

Seconds CostModel::scaleUpHop(const Tuning& tuning) const {
    return scenario_.fabric.scaleUpLatency + tuning.costs.scaleUpOverhead(scenario_.transport) +
           tuning.costs.scaleUpLatency;
}

Seconds CostModel::fabricHop(const Tuning& tuning) const {
    const FabricSpec& fabric = scenario_.fabric;
    return scenario_.transport.messageOverhead + 2 * fabric.linkLatency + fabric.switchLatency +
           tuning.costs.fabricLatency;
}

double CostModel::limited(double rate, DataRate limit, double count) const {
    return isIdeal_ ? rate : std::min(rate, count * limit.bytesPerSecond());
}

} // namespace stallscope
