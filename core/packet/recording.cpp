#include "core/packet/recording.h"

#include <algorithm>

namespace stallscope {

PortSample Frame::port(ChannelId channel) const {
    const auto found = std::ranges::lower_bound(ports, channel, {}, &PortSample::channel);
    return found != ports.end() && found->channel == channel ? *found : PortSample{channel};
}

FlowSample Frame::flow(std::uint32_t number) const {
    const auto found = std::ranges::lower_bound(flows, number, {}, &FlowSample::flow);
    return found != flows.end() && found->flow == number ? *found : FlowSample{number};
}

} // namespace stallscope
