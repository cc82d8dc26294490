#include "core/packet/nic/queue_pair.h"

#include "core/transport/wire.h"

#include <algorithm>

namespace stallscope {

Segmentation::Segmentation(Bytes message, const TransportSpec& transport) {
    const std::int64_t operation = std::min(message, transport.operationSize).count;
    const std::int64_t mtu = transport.mtu.count;
    const auto lastOf = [](std::int64_t whole, std::int64_t part) { return (whole - 1) % part + 1; };
    const auto withHeader = [&](std::int64_t payload) {
        return static_cast<std::uint32_t>(payload + headerSize(transport).count);
    };
    packets = static_cast<std::uint32_t>(onTheWire(message, transport).packets);
    inOperation = static_cast<std::uint32_t>(divideRoundingUp(operation, mtu));
    fullBytes = withHeader(mtu);
    operationEndBytes = withHeader(lastOf(operation, mtu));
    lastBytes = withHeader(lastOf(lastOf(message.count, operation), mtu));
}

} // namespace stallscope
